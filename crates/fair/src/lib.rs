//! Shares a node's capacity, so that no tenant starves another and no person their colleagues.

mod places;
mod rate;

pub use places::{Capacity, Places, Ticket};
pub use rate::Rate;
