//! What a provider publishes, and the check of its tokens against that.

use std::{convert::Infallible, sync::Arc, time::Duration};

use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation, errors::ErrorKind, jwk::Jwk};
use parking_lot::Mutex;
use reqwest::RequestBuilder;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use super::rules::Claims;

const WELL_KNOWN: &str = "/.well-known/openid-configuration";
/// How long a key that the provider has withdrawn can still pass.
const REFRESH: Duration = Duration::from_secs(300);
/// Tokens with unknown keys make at most one fetch in this time.
const FETCH_GAP: Duration = Duration::from_secs(1);
const CLOCK_SKEW_SECONDS: u64 = 60;

pub enum Rejected {
    Invalid(&'static str),
    /// The provider cannot be asked, for this reason.
    Away(String),
}

#[derive(Deserialize)]
pub struct Published {
    issuer: String,
    jwks_uri: String,
    pub authorization_endpoint: String,
    pub token_endpoint: String,
    pub userinfo_endpoint: Option<String>,
    #[serde(default)]
    pub scopes_supported: Vec<String>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
    #[serde(skip)]
    keys: Vec<(Option<String>, DecodingKey)>,
}

type Fetched = Result<Arc<Published>, String>;

pub struct Issuer {
    pub http: reqwest::Client,
    /// With no slash at its end.
    url: String,
    known: Mutex<Option<Arc<Published>>>,
    /// When the last fetch began, and what came of it.
    last: tokio::sync::Mutex<Option<(Instant, Fetched)>>,
}

/// The error holds no part of the answer but its error code, since the rest may be a token.
pub async fn ask<T: DeserializeOwned>(what: &str, request: RequestBuilder) -> Result<T, String> {
    let failed = |error: reqwest::Error| {
        let cause = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source()).last();
        format!("{what}: {}", cause.unwrap_or(&error))
    };
    let response = request.header("accept", "application/json").send().await.map_err(failed)?;
    let (status, body) = (response.status(), response.bytes().await.map_err(failed)?);
    if !status.is_success() {
        let code = serde_json::from_slice::<Value>(&body).unwrap_or_default()["error"].take();
        return Err(format!("{what}: {status} {code}"));
    }
    serde_json::from_slice(&body).map_err(|_| format!("{what}: the answer is not what OpenID Connect describes"))
}

impl Issuer {
    pub fn new(url: &Url) -> reqwest::Result<Self> {
        let http = reqwest::Client::builder().timeout(Duration::from_secs(5)).build()?;
        let url = url.as_str().trim_end_matches(WELL_KNOWN).trim_end_matches('/').to_owned();
        Ok(Self { http, url, known: Mutex::default(), last: Default::default() })
    }

    async fn fetch(&self) -> Fetched {
        let mut published: Published = ask("discovery", self.http.get(format!("{}{WELL_KNOWN}", self.url))).await?;
        if published.issuer.trim_end_matches('/') != self.url {
            return Err(format!("the provider calls itself {}; set that as REMUDA_OIDC_ISSUER", published.issuer));
        }
        let set: Value = ask("the provider's keys", self.http.get(&published.jwks_uri)).await?;
        // One key of a kind that is not supported must not hide the others.
        let keys = set["keys"].as_array().into_iter().flatten().filter_map(|key| Jwk::deserialize(key).ok());
        let keys = keys.filter_map(|key| Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?)));
        published.keys = keys.filter(|(_, key)| key.family() != AlgorithmFamily::Hmac).collect();
        Ok(self.known.lock().insert(Arc::new(published)).clone())
    }

    /// The outcome of a fetch that begins after this call does. Callers that wait together share one.
    async fn fresh(&self) -> Fetched {
        let asked = Instant::now();
        let mut last = self.last.lock().await;
        match &*last {
            Some((began, fetched)) if *began >= asked => return fetched.clone(),
            Some((began, _)) => tokio::time::sleep_until(*began + FETCH_GAP).await,
            None => {}
        }
        last.insert((Instant::now(), self.fetch().await)).1.clone()
    }

    pub async fn published(&self) -> Fetched {
        let known = self.known.lock().clone();
        if let Some(known) = known { Ok(known) } else { self.fresh().await }
    }

    pub async fn keep_fresh(&self) -> Infallible {
        loop {
            if let Err(error) = self.fresh().await {
                tracing::warn!(error, "the identity provider cannot be asked");
            }
            tokio::time::sleep(REFRESH).await;
        }
    }

    pub async fn verify(&self, token: &str, audience: &str) -> Result<Claims, Rejected> {
        let mut verdict = self.published().await.map_err(Rejected::Away)?.check(token, audience);
        if verdict.is_none() {
            verdict = self.fresh().await.map_err(Rejected::Away)?.check(token, audience);
        }
        verdict.unwrap_or(Err("the provider did not sign it")).map_err(Rejected::Invalid)
    }
}

impl Published {
    /// `None` if no known key signed it, as after a rotation.
    fn check(&self, token: &str, audience: &str) -> Option<Result<Claims, &'static str>> {
        let Ok(header) = jsonwebtoken::decode_header(token) else { return Some(Err("it is not a signed JWT")) };
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.set_issuer(&[&self.issuer]);
        validation.set_audience(&[audience]);
        (validation.validate_nbf, validation.leeway) = (true, CLOCK_SKEW_SECONDS);
        let fits = |(id, key): &&(Option<String>, DecodingKey)| {
            (header.kid.is_none() || *id == header.kid) && key.family().algorithms().contains(&header.alg)
        };
        let expired = "it has expired";
        self.keys.iter().filter(fits).find_map(|(_, key)| {
            Some(match jsonwebtoken::decode(token, key, &validation).map(|data| Claims(data.claims)) {
                Ok(claims) if claims.expires_at() <= remuda_proto::now() => Err(expired),
                Ok(claims) if claims.text("sub").is_none_or(|sub| sub.contains('\0')) => Err("it names no subject"),
                Ok(claims) => Ok(claims),
                Err(error) => Err(match error.kind() {
                    ErrorKind::InvalidSignature => return None,
                    ErrorKind::ExpiredSignature => expired,
                    ErrorKind::ImmatureSignature => "it is not valid yet",
                    ErrorKind::InvalidAudience => "it is for another audience",
                    ErrorKind::InvalidIssuer => "it is from another issuer",
                    _ => "it needs the claims exp, iss, aud and sub",
                }),
            })
        })
    }
}
