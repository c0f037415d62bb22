//! Who is calling, and whether the request may come in at all.

mod cookies;
mod fence;
mod link;
pub mod oidc;
mod sign_in;

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, header, request::Parts},
};
pub use cookies::Cookies;
pub use fence::{Fence, fence};
pub use link::front_door;
use remuda_proto::{CallKey, Error, ErrorCode, calls::CredentialKind, catalog::Call, json};
use remuda_store::{accounts::Identity, audit::Actor};

use crate::{
    Gateway,
    calls::{DEADLINE, within},
    http::Refusal,
};

/// An admitted caller. Handlers reach the gateway only through one.
#[derive(Clone)]
pub struct Principal {
    pub gateway: Arc<Gateway>,
    pub identity: Arc<Identity>,
}

fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

impl Gateway {
    pub fn unauthenticated(&self, message: impl Into<String>) -> Error {
        let mut error = Error::new(ErrorCode::Unauthenticated, message);
        error.details.extend(self.provider.as_ref().map(|_| ("signIn".to_owned(), oidc::START.into())));
        error
    }

    async fn identify(&self, headers: &HeaderMap) -> Result<Identity, Error> {
        let bearer = text(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
        let identity = match (bearer, &self.provider) {
            (Some(token), Some(provider)) if token.contains('.') => return provider.bearer(self, token, headers).await,
            (Some(token), _) => self.store.identify(CredentialKind::Token, token).await?,
            (None, _) => {
                let secret = self.cookies.read_sign_in(headers);
                let secret =
                    secret.ok_or_else(|| self.unauthenticated("sign in, or send `Authorization: Bearer TOKEN`"))?;
                // A browser attaches the cookie to other sites' requests too. A token is sent only on purpose.
                if !self.fence.is_own_page(headers) {
                    return Err(Error::forbidden("the request comes from another origin"));
                }
                self.store.identify(CredentialKind::SignIn, &secret).await?
            }
        };
        identity.ok_or_else(|| self.unauthenticated("the credential is unknown or has expired"))
    }
}

impl Principal {
    /// It does not count as a call.
    pub async fn identify(gateway: &Arc<Gateway>, headers: &HeaderMap) -> Result<Self, Error> {
        let identity = within(DEADLINE, gateway.identify(headers)).await?;
        Ok(Self { gateway: gateway.clone(), identity: Arc::new(identity) })
    }

    pub async fn admit(gateway: &Arc<Gateway>, headers: &HeaderMap) -> Result<Self, Error> {
        let principal = Self::identify(gateway, headers).await?;
        gateway.limits.call(principal.identity.member).map(|()| principal)
    }

    /// What the repeats of one call have in common, and no other call has.
    pub fn key<C: Call>(&self, id: &str) -> CallKey {
        CallKey::new(self.identity.member.user, C::NAME, id)
    }

    /// The caller as the audit log knows them. Each repeat of the call has the same key.
    pub fn actor<C: Call>(&self, rpc_id: &str, args: &C) -> Actor {
        let call = format!("{} {} {rpc_id}", self.identity.member.tenant, blake3::hash(&json::encode(args)));
        Actor { key: self.key::<C>(&call), ..self.actor_once() }
    }

    pub fn actor_once(&self) -> Actor {
        Actor { tenant: self.identity.member.tenant, name: self.identity.author.label(), key: CallKey::fresh() }
    }
}

impl FromRequestParts<Arc<Gateway>> for Principal {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, gateway: &Arc<Gateway>) -> Result<Self, Refusal> {
        Ok(Self::admit(gateway, &parts.headers).await?)
    }
}
