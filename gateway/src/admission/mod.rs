//! Who is calling, and whether the request may come in at all.

mod cookies;
mod fence;
mod link;

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, header, request::Parts},
};
pub use cookies::Cookies;
pub use fence::{Fence, fence};
pub use link::front_door;
use remuda_proto::{Error, ErrorCode};
use remuda_store::accounts::{Credential, Identity};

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

impl Principal {
    pub async fn admit(gateway: &Arc<Gateway>, headers: &HeaderMap) -> Result<Self, Error> {
        let bearer = text(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let credential = match bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            Some((_, token)) => Some((Credential::Token, token.trim().to_owned())),
            None => gateway.cookies.read(headers).map(|secret| (Credential::SignIn, secret)),
        };
        let refused = |message| Error::new(ErrorCode::Unauthenticated, message);
        let (kind, secret) = credential.ok_or_else(|| refused("sign in, or send `Authorization: Bearer TOKEN`"))?;
        // A browser attaches the cookie to other sites' requests too. A token is sent only on purpose.
        if kind == Credential::SignIn && !gateway.fence.is_own_page(headers) {
            return Err(Error::new(ErrorCode::Forbidden, "the request comes from another origin"));
        }
        let identity = gateway.store.identify(kind, &secret).await?;
        let identity = identity.ok_or_else(|| refused("the credential is unknown or has expired"))?;
        Ok(Self { gateway: gateway.clone(), identity: Arc::new(identity) })
    }
}

impl FromRequestParts<Arc<Gateway>> for Principal {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, gateway: &Arc<Gateway>) -> Result<Self, Refusal> {
        Ok(within(DEADLINE, Self::admit(gateway, &parts.headers)).await?)
    }
}
