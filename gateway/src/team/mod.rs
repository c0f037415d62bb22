//! What a tenant's admins do. The calls and `remuda admin` both come here.

mod members;
mod policy;
mod providers;
mod reports;

use std::sync::Arc;

pub use providers::{set_default_model, set_provider};
use remuda_proto::{Error, TenantId, calls::TenantRole};
use remuda_store::{Store, Vault, audit::Actor};
pub use reports::{audit_csv, usage, usage_csv};

use crate::admission::Principal;

/// The right to manage one tenant, for one call. It reaches no session's content.
pub struct Admin {
    store: Store,
    vault: Arc<Vault>,
    actor: Actor,
}

impl Principal {
    pub(crate) fn admin(&self, actor: Actor) -> Result<Admin, Error> {
        let admin = || Admin { store: self.gateway.store.clone(), vault: self.gateway.vault.clone(), actor };
        (self.identity.role == TenantRole::Admin)
            .then(admin)
            .ok_or_else(|| Error::forbidden("this is for the tenant's admins"))
    }
}

impl Admin {
    /// Whoever has the database's URL.
    pub fn operator(store: Store, tenant: TenantId) -> Self {
        Self { store, vault: Arc::new(Vault::random()), actor: Actor::operator(tenant) }
    }

    fn tenant(&self) -> TenantId {
        self.actor.tenant
    }

    /// Whether this call has taken effect before, so that its checks would fail now.
    async fn is_repeat(&self) -> Result<bool, Error> {
        Ok(self.store.is_noted(self.actor.key).await?)
    }
}

fn budget(tokens: Option<u64>) -> String {
    tokens.map_or_else(|| "none".to_owned(), |tokens| tokens.to_string())
}
