//! Calls about the caller's tenant. All that change it are for its admins.

use macro_rules_attribute::apply;

use crate::{Millis, UserId, events::ModelRef, message::Author, wire, wire_enum};

#[apply(wire_enum!)]
#[derive(Copy, Eq, PartialOrd, Ord)]
pub enum TenantRole {
    Member,
    Admin,
}

/// The people that the caller can share with, whose name or email holds `query`.
#[apply(wire!)]
#[derive(Default)]
pub struct FindPeople {
    pub query: Option<String>,
}

#[apply(wire!)]
pub struct People {
    pub items: Vec<Author>,
}

#[apply(wire!)]
#[derive(Default)]
pub struct ListMembers {}

#[apply(wire!)]
pub struct Members {
    pub items: Vec<MemberInfo>,
}

#[apply(wire!)]
pub struct MemberInfo {
    pub user: Author,
    pub role: TenantRole,
    pub standing: Standing,
    /// The identity provider's rules give this role, so an admin cannot lower it.
    pub role_by_rule: bool,
    /// Their own budget, in place of the tenant's `personMonthlyTokens`.
    pub monthly_tokens: Option<u64>,
    /// This month.
    pub used_tokens: u64,
    /// How many sessions a leaver still owns.
    pub sessions: Option<u64>,
}

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum Standing {
    /// Has never signed in.
    Invited,
    Active,
    Left,
}

/// Adds a person. Inviting somebody who has not come yet replaces their link.
#[apply(wire!)]
pub struct Invite {
    pub email: String,
    pub role: Option<TenantRole>,
}

#[apply(wire!)]
pub struct Invited {
    pub user_id: UserId,
    /// Relative to the page. It works once, within a week. Somebody who signs in through the provider gets none.
    pub link: Option<String>,
}

#[apply(wire!)]
pub struct SetRole {
    pub user_id: UserId,
    pub role: TenantRole,
}

#[apply(wire!)]
pub struct SetMemberBudget {
    pub user_id: UserId,
    /// Absent for the tenant's `personMonthlyTokens`.
    pub monthly_tokens: Option<u64>,
}

/// Ends a person's credentials and shares. Their sessions stay, and no rule admits them until they are invited.
#[apply(wire!)]
pub struct RemoveMember {
    pub user_id: UserId,
}

/// Gives all sessions of a leaver to a member.
#[apply(wire!)]
pub struct HandOver {
    pub from: UserId,
    pub to: UserId,
}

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

#[apply(wire!)]
#[derive(Default)]
pub struct ListProviders {}

#[apply(wire!)]
#[derive(Default)]
pub struct Providers {
    pub items: Vec<ProviderInfo>,
    /// Absent for the operator's default.
    pub default: Option<ModelRef>,
}

/// Keys are never sent back.
#[apply(wire!)]
pub struct ProviderInfo {
    #[serde(flatten)]
    pub provider: Provider,
    pub has_key: bool,
}

#[apply(wire!)]
pub struct Provider {
    pub name: String,
    pub api: ProviderApi,
    /// The base URL, such as `https://api.openai.com/v1`. It must be public, or allowed by the operator.
    pub url: String,
    pub models: Vec<ProviderModel>,
}

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum ProviderApi {
    Openai,
    Anthropic,
}

#[apply(wire!)]
pub struct ProviderModel {
    pub id: String,
    /// 200,000 by default.
    pub context_window: Option<u32>,
    pub max_tokens: Option<u32>,
}

/// Adds a provider, or replaces the one with this name.
#[apply(wire!)]
pub struct SetProvider {
    #[serde(flatten)]
    pub provider: Provider,
    /// Absent to keep the stored key, which needs the same `url`. Empty for no key.
    pub key: Option<String>,
}

#[apply(wire!)]
pub struct RemoveProvider {
    pub name: String,
}

/// The model of sessions that have chosen none.
#[apply(wire!)]
pub struct SetDefaultModel {
    pub model: Option<ModelRef>,
}

/// Removes the tenant with its people's credentials, sessions, files, usage and audit log, for good.
#[apply(wire!)]
pub struct DeleteTenant {
    /// The tenant's name, as a confirmation.
    pub name: String,
}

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
