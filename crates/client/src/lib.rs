//! The Rust client of Remuda's public protocol.

mod socket;

use std::time::Duration;

use remuda_proto::{
    ErrorCode,
    catalog::Call,
    envelope::{CallResult, ServerResponse},
    json::Object,
};
use reqwest::{Method, RequestBuilder};
use serde::{Serialize, de::DeserializeOwned};
pub use socket::{Items, Socket};
use tokio::time::Instant;
use url::Url;

const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The server's own answer.
    #[error(transparent)]
    Remote(#[from] remuda_proto::Error),
    #[error("cannot reach the server")]
    Http(#[from] reqwest::Error),
    #[error("the server answered {0}")]
    Status(reqwest::StatusCode),
    #[error("the server's answer cannot be read: {0}")]
    Json(#[from] serde_json::Error),
    #[error("the connection closed")]
    Closed,
}

impl Error {
    pub fn code(&self) -> Option<ErrorCode> {
        match self {
            Self::Remote(error) => Some(error.code),
            _ => None,
        }
    }

    /// Whether the same may work later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Http(error) => !error.is_builder(),
            Self::Status(status) => status.is_server_error(),
            Self::Closed => true,
            _ => matches!(self.code(), Some(ErrorCode::Unavailable | ErrorCode::Overflow)),
        }
    }
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    /// The address that people use, ending in a slash.
    pub base: Url,
    token: String,
    /// How long a call is repeated while the service is unavailable.
    pub patience: Duration,
}

impl Client {
    /// `base` is the address that people use, with any path prefix.
    pub fn new(base: Url, token: &str) -> Result<Self, Error> {
        // Reading the system's certificates takes longer than a call does.
        let http = reqwest::Client::builder();
        Self::with(if base.scheme() == "http" { http.tls_certs_only([]) } else { http }, base, token)
    }

    pub fn with(http: reqwest::ClientBuilder, mut base: Url, token: &str) -> Result<Self, Error> {
        base.set_path(&format!("{}/", base.path().trim_end_matches('/')));
        let http = http
            .http1_only()
            .connect_timeout(Duration::from_secs(10))
            .redirect(reqwest::redirect::Policy::none())
            .build()?;
        Ok(Self { http, base, token: token.trim().to_owned(), patience: PATIENCE })
    }

    /// An authenticated request for `api/<path>`.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}api/{path}", self.base)).bearer_auth(&self.token)
    }

    /// Sends a request for a plain route, and sends it again while the service is unavailable.
    pub async fn transfer(&self, request: impl Fn(&Self) -> RequestBuilder) -> Result<reqwest::Response, Error> {
        let once = async || match request(self).send().await? {
            response if response.status().is_success() => Ok(response),
            response => Err(refusal(response).await),
        };
        self.patiently(once).await
    }

    async fn patiently<T, F: Future<Output = Result<T, Error>>>(&self, attempt: impl Fn() -> F) -> Result<T, Error> {
        let (mut pause, mut deadline) = (Duration::from_millis(25), None);
        loop {
            match attempt().await {
                Err(error)
                    if error.is_transient()
                        && Instant::now() < *deadline.get_or_insert(Instant::now() + self.patience) =>
                {
                    tokio::time::sleep(pause).await
                }
                result => return result,
            }
            pause = (pause * 2).min(Duration::from_secs(1));
        }
    }

    /// Makes a call, and repeats it under the same id while the service is unavailable. It takes effect once.
    pub async fn call<C: Call>(&self, args: &C) -> Result<C::Output, Error> {
        self.call_named(C::NAME, C::ARGS_KEY, args).await
    }

    /// Like [`Self::call`], for any method and with any types.
    pub async fn call_named<T: DeserializeOwned>(
        &self,
        method: &str,
        key: &'static str,
        args: &impl Serialize,
    ) -> Result<T, Error> {
        let id = uuid::Uuid::new_v4().to_string();
        self.patiently(|| self.call_once(&id, method, key, args)).await
    }

    pub async fn call_once<T: DeserializeOwned>(
        &self,
        rpc_id: &str,
        method: &str,
        key: &'static str,
        args: &impl Serialize,
    ) -> Result<T, Error> {
        let body = Object::typed("client-request").field("rpcId", rpc_id).field("method", method);
        let request = self.request(Method::POST, method).header("content-type", "application/json");
        let response = request.body(body.raw("payload", &payload(key, args)).finish()).send().await?;
        let status = response.status();
        match serde_json::from_slice(&response.bytes().await?) {
            Ok(ServerResponse { result: CallResult { error: Some(error), .. }, .. }) => Err(Error::Remote(error)),
            Ok(ServerResponse { result: CallResult { value: Some(value), .. }, .. }) => Ok(value),
            // A call that has no result.
            Ok(ServerResponse { result: CallResult { ok: true, .. }, .. }) => Ok(serde_json::from_str("null")?),
            Err(error) if status.is_success() => Err(error.into()),
            _ => Err(Error::Status(status)),
        }
    }
}

/// The error of a route that has no envelope.
async fn refusal(response: reqwest::Response) -> Error {
    #[derive(serde::Deserialize)]
    struct Body {
        error: remuda_proto::Error,
    }
    let status = response.status();
    let body = serde_json::from_slice::<Body>(&response.bytes().await.unwrap_or_default());
    body.map_or(Error::Status(status), |body| body.error.into())
}

fn payload(key: &'static str, args: &impl Serialize) -> Vec<u8> {
    let args =
        if key.is_empty() { remuda_proto::json::encode(args) } else { Object::default().field(key, args).finish() };
    Object::default().raw("args", &args).finish().into()
}
