//! An OpenID Connect provider: people sign in through it, and automation brings its tokens.

mod flow;
mod issuer;
mod rules;

use std::{convert::Infallible, time::Duration};

use axum::http::HeaderMap;
pub(crate) use flow::{finish, start};
use remuda_proto::Error;
use remuda_store::accounts::Identity;
pub use rules::Rules;
use url::Url;

use self::issuer::{Issuer, Rejected};
use crate::Gateway;

/// The routes, relative to the page. They are at its own level, so that cookies need no path.
pub const START: &str = "sign-in";
pub const FINISH: &str = "signed-in";
/// Chooses among the tenants that a token's claims admit it to.
const TENANT_HEADER: &str = "remuda-tenant";

pub struct Options {
    pub issuer: Url,
    pub client_id: String,
    pub client_secret: Option<String>,
    /// `None` to choose by what the provider offers.
    pub scopes: Option<String>,
    /// Of bearer tokens.
    pub audience: String,
    pub rules: Rules,
    pub groups_claim: String,
    pub sign_in_time: Duration,
    pub public_url: Url,
}

pub struct Provider {
    options: Options,
    issuer: Issuer,
}

impl Provider {
    /// It is first asked when the gateway runs, which starts while the provider is away too.
    pub fn new(options: Options) -> reqwest::Result<Self> {
        Ok(Self { issuer: Issuer::new(&options.issuer)?, options })
    }

    pub(crate) async fn keep_keys_fresh(&self) -> Infallible {
        self.issuer.keep_fresh().await
    }

    pub(super) async fn bearer(&self, gateway: &Gateway, token: &str, headers: &HeaderMap) -> Result<Identity, Error> {
        let claims = self.issuer.verify(token, &self.options.audience).await.map_err(|rejected| match rejected {
            Rejected::Invalid(reason) => gateway.unauthenticated(format!("the token is refused: {reason}")),
            Rejected::Away(_) => Error::unavailable(),
        })?;
        let (profile, given) = (claims.profile(), self.options.rules.admit(&claims, &self.options.groups_claim));
        let wanted =
            headers.get(TENANT_HEADER).map(|name| String::from_utf8_lossy(name.as_bytes()).trim().to_lowercase());
        let given =
            given.into_iter().find(|(tenant, _)| wanted.as_ref().is_none_or(|name| *name == tenant.to_lowercase()));
        let given = given.ok_or_else(|| Error::forbidden("no sign-in rule admits this token"))?;

        let identify = || gateway.store.identify_bearer((&profile.issuer, &profile.subject), &given.0, given.1);
        let mut identity = identify().await?;
        if identity.is_none() {
            // A token may carry fewer claims than a sign-in does, so it takes no membership away.
            let user = gateway.store.recognise(&profile).await?;
            gateway.store.apply_rules(user, std::slice::from_ref(&given), false).await?;
            identity = identify().await?;
        }
        let identity = identity.ok_or_else(|| Error::forbidden("an admin has removed this person from the tenant"))?;
        Ok(Identity { expires_at: Some(claims.expires_at()), ..identity })
    }
}
