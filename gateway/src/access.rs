//! The only way from a session id that a caller typed to a session.

use remuda_proto::{Error, SessionRef, Target};
use remuda_store::sessions::Located;

use crate::admission::Principal;

/// A session that its principal may see. Only [`Principal::reach`] makes one.
#[derive(Clone)]
pub struct Access {
    principal: Principal,
    located: Located,
}

impl Principal {
    /// A session that does not exist and one that is somebody else's give the same answer.
    pub async fn reach(&self, session: &SessionRef) -> Result<Access, Error> {
        let located = match session.parse() {
            Some(id) => self.gateway.store.find_visible(self.identity.member, id).await?,
            None => None,
        };
        Ok(Access { principal: self.clone(), located: located.ok_or_else(|| Error::not_found(session))? })
    }
}

impl Access {
    pub fn principal(&self) -> &Principal {
        &self.principal
    }

    pub fn target(&self) -> Target {
        self.located.target
    }

    /// Where the session was when access was checked.
    pub fn located(&self) -> Located {
        self.located
    }
}
