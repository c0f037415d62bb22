//! The only way from a session id that a caller typed to a session.

use remuda_proto::{Error, SessionRef, Target, calls::SessionRole};
use remuda_store::ownership::Located;

use crate::admission::Principal;

/// A session in which its principal has a role. Only [`Principal::reach`] makes one.
#[derive(Clone)]
pub struct Access {
    principal: Principal,
    located: Located,
    role: SessionRole,
}

impl Principal {
    /// A session that does not exist and one that was not shared with the caller give the same answer.
    pub async fn reach(&self, session: &SessionRef, needed: SessionRole) -> Result<Access, Error> {
        let found = match session.parse() {
            Some(id) => self.gateway.store.find_visible(self.identity.member, id).await?,
            None => None,
        };
        let (located, role) = found.ok_or_else(|| Error::not_found(session))?;
        role.require(needed, "do this")?;
        Ok(Access { principal: self.clone(), located, role })
    }
}

impl Access {
    pub fn principal(&self) -> &Principal {
        &self.principal
    }

    pub fn target(&self) -> Target {
        self.located.target
    }

    pub fn role(&self) -> SessionRole {
        self.role
    }

    /// Where the session was when access was checked.
    pub fn located(&self) -> Located {
        self.located
    }

    pub fn require_root(&self, verb: &str) -> Result<(), Error> {
        let Target { session, root } = self.target();
        let refused = || Error::invalid(format!("a subagent cannot be {verb} apart from its session"));
        (session == root).then_some(()).ok_or_else(refused)
    }
}
