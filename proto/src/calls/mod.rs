//! The arguments and results of calls.

mod account;
mod agent;
mod files;
mod history;
pub mod internal;
mod members;
mod operator;
mod providers;
mod reports;
mod session;
mod sharing;
mod tenant;

pub use account::*;
pub use agent::*;
pub use files::*;
pub use history::*;
use macro_rules_attribute::apply;
pub use members::*;
pub use operator::*;
pub use providers::*;
pub use reports::*;
pub use session::*;
pub use sharing::*;
pub use tenant::*;

use crate::wire;

#[apply(wire!)]
pub struct Accepted {
    pub accepted: bool,
}

pub const ACCEPTED: Accepted = Accepted { accepted: true };
