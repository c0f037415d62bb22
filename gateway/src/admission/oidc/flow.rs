//! The code flow with PKCE. Its state is a cookie, so it can end on another gateway than it began on.

use std::{sync::Arc, time::Duration};

use aws_lc_rs::digest::{SHA256, digest};
use axum::{
    extract::{Query, State},
    http::{HeaderMap, StatusCode, header},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use cookie::SameSite;
use remuda_proto::Member;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::{Url, form_urlencoded};
use uuid::Uuid;

use super::{
    FINISH, Provider,
    issuer::{Rejected, ask},
    rules::Claims,
};
use crate::{
    Gateway,
    admission::sign_in::{self, Failure, NO_ACCESS, Way},
};

const FLOW_TIME: Duration = Duration::from_secs(15 * 60);
const FRAGMENT_BYTES: usize = 512;
const TRY_AGAIN: &str = "<a href=sign-in>Sign in again</a>.";

const NO_PROVIDER: Failure = Failure {
    status: StatusCode::NOT_FOUND,
    title: "No identity provider is set up",
    advice: "Ask an admin for an invitation link.",
};
const STALE: Failure = Failure {
    status: StatusCode::UNAUTHORIZED,
    title: "This sign-in is too old, or began in another browser",
    advice: TRY_AGAIN,
};
const DECLINED: Failure =
    Failure { status: StatusCode::UNAUTHORIZED, title: "The identity provider did not sign you in", advice: TRY_AGAIN };

fn failed(reason: impl std::fmt::Display) -> Failure {
    tracing::warn!(%reason, "a sign-in failed");
    Failure {
        status: StatusCode::BAD_GATEWAY,
        title: "The sign-in could not be completed",
        advice: "The gateway's log has the cause. <a href=sign-in>Sign in again</a>.",
    }
}

#[derive(Serialize, Deserialize)]
struct Flow {
    nonce: String,
    verifier: String,
    fragment: String,
}

/// Each flow has its own, so that several tabs can sign in at once.
fn cookie_name(state: &str) -> String {
    format!("remuda-flow-{state}")
}

fn random() -> String {
    Uuid::new_v4().simple().to_string()
}

#[derive(Deserialize)]
pub struct Start {
    /// Where in the page to go afterwards, such as `#/s/<id>`.
    next: Option<String>,
    /// Has the provider ask who is there, even if it knows.
    again: Option<String>,
}

pub async fn start(State(gateway): State<Arc<Gateway>>, Query(start): Query<Start>) -> Result<Response, Failure> {
    let provider = gateway.provider.as_ref().ok_or(NO_PROVIDER)?;
    let (options, published) = (&provider.options, provider.issuer.published().await.map_err(failed)?);
    let is_fragment = |next: &String| {
        next.starts_with('#') && next.len() <= FRAGMENT_BYTES && next.bytes().all(|byte| byte.is_ascii_graphic())
    };
    let fragment = start.next.filter(is_fragment).unwrap_or_default();
    let (state, flow) = (random(), Flow { nonce: random(), verifier: random() + &random(), fragment });
    let groups = options.rules.need_groups() && published.scopes_supported.iter().any(|scope| scope == "groups");
    let scopes = if groups { "openid email profile groups" } else { "openid email profile" };

    let mut url = Url::parse(&published.authorization_endpoint).map_err(failed)?;
    url.query_pairs_mut().extend_pairs(start.again.map(|_| ("prompt", "login"))).extend_pairs([
        ("response_type", "code"),
        ("client_id", &options.client_id),
        ("redirect_uri", &provider.redirect_uri()),
        ("scope", options.scopes.as_deref().unwrap_or(scopes)),
        ("state", &state),
        ("nonce", &flow.nonce),
        ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, flow.verifier.as_bytes()))),
        ("code_challenge_method", "S256"),
    ]);
    // The provider's redirect comes from another site, and would bring no strict cookie.
    let cookie = gateway.cookies.write(cookie_name(&state), flow, FLOW_TIME, SameSite::Lax);
    Ok(([(header::CACHE_CONTROL, "no-store"), (header::SET_COOKIE, &cookie)], Redirect::to(url.as_str()))
        .into_response())
}

#[derive(Deserialize)]
pub struct Finish {
    #[serde(default)]
    state: String,
    code: Option<String>,
}

pub async fn finish(
    State(gateway): State<Arc<Gateway>>,
    Query(finish): Query<Finish>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    let provider = gateway.provider.as_ref().ok_or(NO_PROVIDER)?;
    let flow: Flow = gateway.cookies.read(&headers, &cookie_name(&finish.state)).ok_or(STALE)?;
    let admitted = async {
        let claims = provider.redeem(&finish.code.ok_or(DECLINED)?, &flow).await.map_err(failed)?;
        let member = provider.enrol(&gateway, &claims).await.map_err(failed)?.ok_or(NO_ACCESS)?;
        let way = Way::Provider(provider.options.sign_in_time);
        sign_in::complete(&gateway, &headers, member, way, &flow.fragment).await.map_err(failed)
    };
    let used = format!("{}=; Max-Age=0", cookie_name(&finish.state));
    Ok((AppendHeaders([(header::SET_COOKIE, used)]), admitted.await).into_response())
}

impl Provider {
    fn redirect_uri(&self) -> String {
        format!("{}{FINISH}", self.options.public_url)
    }

    /// The claims of the ID token, and those that the provider gives only as user info.
    async fn redeem(&self, code: &str, flow: &Flow) -> Result<Claims, String> {
        #[derive(Deserialize)]
        struct Tokens {
            id_token: String,
            access_token: Option<String>,
        }
        let (options, published, redirect_uri) = (&self.options, self.issuer.published().await?, self.redirect_uri());
        let mut request = self.issuer.http.post(&published.token_endpoint);
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &redirect_uri),
            ("code_verifier", &flow.verifier),
        ];
        let methods = published.token_endpoint_auth_methods_supported.as_ref();
        match &options.client_secret {
            Some(secret)
                if methods.is_none_or(|methods| methods.iter().any(|method| method == "client_secret_basic")) =>
            {
                let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
                request = request.basic_auth(encoded(&options.client_id), Some(encoded(secret)));
            }
            secret => form.extend(
                [("client_id", &*options.client_id)]
                    .into_iter()
                    .chain(secret.as_deref().map(|secret| ("client_secret", secret))),
            ),
        }
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        let tokens: Tokens = ask(
            "the token endpoint",
            request.header(header::CONTENT_TYPE, "application/x-www-form-urlencoded").body(body),
        )
        .await?;

        let mut claims =
            self.issuer.verify(&tokens.id_token, &options.client_id).await.map_err(|rejected| match rejected {
                Rejected::Invalid(reason) => format!("the ID token is refused: {reason}"),
                Rejected::Away(reason) => reason,
            })?;
        if claims.text("nonce") != Some(&flow.nonce) {
            return Err("the ID token is for another sign-in".to_owned());
        }
        if let (Some(endpoint), Some(token)) = (&published.userinfo_endpoint, tokens.access_token) {
            let info: serde_json::Map<String, Value> =
                ask("user info", self.issuer.http.get(endpoint).bearer_auth(token)).await?;
            if info.get("sub") != claims.0.get("sub") {
                return Err("the user info is about somebody else".to_owned());
            }
            // A flag in one place must not vouch for another address in the other.
            let same_email = claims.0.get("email").is_none_or(|email| info.get("email") == Some(email));
            for (name, value) in info.into_iter().filter(|(name, _)| same_email || name != "email_verified") {
                claims.0.as_object_mut().map(|known| known.entry(name).or_insert(value));
            }
        }
        Ok(claims)
    }

    /// Brings the person's memberships in line with the rules, and returns the first. A stranger leaves no row.
    async fn enrol(&self, gateway: &Gateway, claims: &Claims) -> remuda_store::Result<Option<Member>> {
        let (profile, given) = (claims.profile(), self.options.rules.admit(claims, &self.options.groups_claim));
        if given.is_empty() && gateway.store.known_as(&profile).await?.is_none() {
            return Ok(None);
        }
        let user = gateway.store.recognise(&profile).await?;
        gateway.store.update_profile(user, &profile).await?;
        Ok(gateway.store.apply_rules(user, &given, true).await?.first().map(|&tenant| Member { tenant, user }))
    }
}
