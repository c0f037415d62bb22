//! Shares a node's capacity, so that no tenant starves another and no person their colleagues.

mod pace;
mod places;
mod rate;

pub use pace::Pace;
pub use places::{Capacity, Places, Ticket};
pub use rate::Rate;
