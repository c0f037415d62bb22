//! The arguments and results of calls.

mod account;
mod agent;
mod files;
mod history;
pub mod internal;
mod session;

pub use account::*;
pub use agent::*;
pub use files::*;
pub use history::*;
use macro_rules_attribute::apply;
pub use session::*;

use crate::wire;

#[apply(wire!)]
pub struct Accepted {
    pub accepted: bool,
}

pub const ACCEPTED: Accepted = Accepted { accepted: true };
