//! Calls about who may reach a session.

use macro_rules_attribute::apply;

use crate::{SessionRef, UserId, message::Author, wire, wire_enum};

/// Each role can do all that those before it can.
#[apply(wire_enum!)]
#[derive(Copy, Eq, PartialOrd, Ord)]
pub enum SessionRole {
    /// Reads, downloads and forks.
    Viewer = 1,
    /// Prompts, edits the queue, stops, answers questions, and tightens the permission mode.
    Prompter = 2,
    /// Decides approvals, and loosens the permission mode.
    Approver = 3,
    /// Shares, pins, archives and deletes.
    Owner = 4,
}

impl SessionRole {
    pub fn from_rank(rank: i16) -> Option<Self> {
        [Self::Viewer, Self::Prompter, Self::Approver, Self::Owner].into_iter().find(|role| *role as i16 == rank)
    }

    /// Refuses a caller whose role is below `needed`.
    pub fn require(self, needed: Self, to: &str) -> Result<(), crate::Error> {
        let name = crate::json::name;
        let message = || format!("a {} may not {to}; that needs the role {}", name(&self), name(&needed));
        (self >= needed).then_some(()).ok_or_else(|| crate::Error::new(crate::ErrorCode::SessionForbidden, message()))
    }
}

/// It holds for the session's subagents too.
#[apply(wire!)]
pub struct Share {
    pub session_id: SessionRef,
    pub subject: Subject,
    /// Null revokes.
    #[ts(optional = nullable)]
    pub role: Option<SessionRole>,
}

#[apply(wire_enum!)]
#[serde(tag = "kind")]
pub enum Subject {
    /// A member of the tenant, by email or by id.
    User { email: Option<String>, id: Option<UserId> },
    /// Every member, now and later.
    Tenant,
}

#[apply(wire!)]
pub struct ListShares {
    pub session_id: SessionRef,
}

#[apply(wire!)]
pub struct Shares {
    /// The caller's.
    pub role: SessionRole,
    pub owner: Author,
    /// What every member of the tenant has.
    pub tenant: Option<SessionRole>,
    pub guests: Vec<Guest>,
}

#[apply(wire!)]
pub struct Guest {
    pub user: Author,
    pub role: SessionRole,
}
