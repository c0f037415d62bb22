//! Calls about the caller's tenant. All that change it are for its admins.

use macro_rules_attribute::apply;

use crate::wire;

#[apply(wire!)]
#[derive(Default)]
pub struct GetPolicy {}

/// What is absent has no limit. Setting it replaces all of it.
#[apply(wire!)]
#[derive(Default)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    /// Input, output and cached tokens together, in a calendar month by UTC.
    pub monthly_tokens: Option<u64>,
    pub person_monthly_tokens: Option<u64>,
    /// A session is deleted when it has not changed for this long.
    pub session_days: Option<u16>,
    pub audit_days: Option<u16>,
}

#[apply(wire!)]
#[derive(Default)]
pub struct GetAllowedHosts {}

/// The public hosts that the tenant's agents may reach without an approval.
#[apply(wire!)]
pub struct AllowedHosts {
    pub hosts: Vec<String>,
}

/// Removes the tenant with its people's credentials, sessions, files, usage and audit log, for good.
#[apply(wire!)]
pub struct DeleteTenant {
    /// The tenant's name, as a confirmation.
    pub name: String,
}
