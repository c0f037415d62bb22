//! Calls about a tenant's people. All that change them are for its admins.

use macro_rules_attribute::apply;

use crate::{UserId, message::Author, wire, wire_enum};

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
