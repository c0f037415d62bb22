//! A tenant's usage and audit log.

use macro_rules_attribute::apply;

use crate::{Millis, events::ModelRef, message::Author, wire, wire_enum};

/// An admin gets everybody's usage, and a member their own. `GET /api/usage.csv` takes the same in its query.
#[apply(wire!)]
#[derive(Default)]
pub struct GetUsage {
    /// A moment of the first day; by default the month's first. At most 366 days are given.
    pub from: Option<Millis>,
    /// A moment of the last day; by default today.
    pub to: Option<Millis>,
}

#[apply(wire!)]
pub struct UsageReport {
    /// By day, then person, then model.
    pub rows: Vec<UsageRow>,
    /// There are more rows, which the CSV has.
    pub truncated: bool,
    pub tenant: Budget,
    /// The caller's own.
    pub person: Budget,
}

/// Of this month.
#[apply(wire!)]
pub struct Budget {
    pub used_tokens: u64,
    pub monthly_tokens: Option<u64>,
}

#[apply(wire!)]
pub struct UsageRow {
    /// `YYYY-MM-DD`, by UTC.
    pub day: String,
    pub user: Author,
    #[serde(flatten)]
    pub model: ModelRef,
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
}

/// `GET /api/audit.csv` takes the same in its query.
#[apply(wire!)]
#[derive(Default)]
pub struct GetAudit {
    pub action: Option<AuditAction>,
    /// Part of the actor or the subject, in any letter case.
    pub text: Option<String>,
    pub from: Option<Millis>,
    pub to: Option<Millis>,
    /// The `nextCursor` of the page before.
    pub cursor: Option<i64>,
}

/// Newest first.
#[apply(wire!)]
pub struct AuditPage {
    pub items: Vec<AuditEntry>,
    pub next_cursor: Option<i64>,
}

/// It never holds what was said or run in a session.
#[apply(wire!)]
pub struct AuditEntry {
    pub at: Millis,
    /// A person's email or name, `operator`, or `retention`.
    pub actor: String,
    pub action: AuditAction,
    /// A person, a session's id or a name.
    pub subject: String,
    pub detail: String,
}

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum AuditAction {
    SignIn,
    CredentialCreated,
    CredentialRevoked,
    Share,
    Approval,
    Export,
    SessionDeleted,
    MemberAdded,
    MemberRemoved,
    RoleChanged,
    BudgetChanged,
    HandOver,
    PolicyChanged,
    HostsChanged,
    ProviderChanged,
    ProviderRemoved,
    DefaultModelChanged,
}
