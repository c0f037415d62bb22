//! Calls about the caller.

use macro_rules_attribute::apply;

use crate::{message::Author, wire, wire_enum};

#[apply(wire!)]
#[derive(Default)]
pub struct WhoAmI {}

#[apply(wire!)]
pub struct Me {
    pub user: Author,
    pub tenant: String,
    pub role: TenantRole,
    /// The replies come from the scripted model, because no real one is set.
    pub demo: bool,
}

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum TenantRole {
    Admin,
    Member,
}
