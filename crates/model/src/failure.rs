//! Why a model call failed, and whether to try again.

use std::{
    error::Error as _,
    time::{Duration, SystemTime},
};

use remuda_egress::Refusal;
use remuda_proto::{json, limits, message::Failure};
use reqwest::header::HeaderMap;
use serde_json::Value;

const ERROR_BODY_BYTES: usize = 64 * limits::KIB;
const MESSAGE_CHARS: usize = 1000;

/// How providers say that a request is longer than the model's context.
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
];
/// How they say that the money ran out. These come as 429 too, and waiting does not help.
const QUOTA: &[&str] = &["insufficient_quota", "spend_limit", "billing_error", "credit balance"];

#[derive(Debug, PartialEq)]
pub struct Fault {
    pub failure: Failure,
    pub retryable: bool,
    /// The wait that the provider asked for.
    pub retry_after: Option<Duration>,
    refused_whole: bool,
}

impl Fault {
    pub fn new(code: &str, message: impl Into<String>, retryable: bool) -> Self {
        Self { failure: Failure::new(code, message), retryable, retry_after: None, refused_whole: false }
    }

    pub(crate) fn cut_off() -> Self {
        Self::new("TRANSPORT", "the provider's stream ended before the reply did", true)
    }

    pub(crate) fn too_long() -> Self {
        Self::new("REPLY_TOO_LONG", format!("the reply is longer than {} bytes", limits::REPLY_BYTES), false)
    }

    pub(crate) fn unusable(reason: &str) -> Self {
        Self::new("MODEL_UNUSABLE", format!("this model cannot be used: {reason}"), false)
    }

    pub(crate) fn refused() -> Self {
        Self::new("REFUSED", "the provider's content filter stopped the reply", false)
    }

    pub(crate) async fn from_response(mut response: reqwest::Response) -> Self {
        let (status, retry_after) = (response.status(), retry_after(response.headers()));
        let mut body = Vec::new();
        while body.len() < ERROR_BODY_BYTES
            && let Ok(Some(bytes)) = response.chunk().await
        {
            body.extend_from_slice(&bytes);
        }
        let status = (!status.is_success()).then(|| status.as_u16());
        Self { retry_after, refused_whole: true, ..Self::from_body(status, &String::from_utf8_lossy(&body)) }
    }

    /// `status` is `None` for an error inside a successful response.
    pub(crate) fn from_body(status: Option<u16>, body: &str) -> Self {
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let error = parsed.get("error").unwrap_or(&parsed);
        let message = error["message"].as_str().or(error.as_str()).unwrap_or(body.trim());
        let status = status.or_else(|| error["code"].as_u64()?.try_into().ok());
        let lower = body.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let (code, retryable) = match (status, error["type"].as_str()) {
            (Some(401 | 403), _) | (_, Some("authentication_error" | "permission_error")) => (Failure::AUTH, false),
            _ if status == Some(402) || says(QUOTA) => ("QUOTA", false),
            (Some(429), _) | (_, Some("rate_limit_error")) => ("RATE_LIMIT", true),
            _ if status == Some(413) || says(OVERFLOW) => (Failure::CONTEXT_OVERFLOW, false),
            (Some(408 | 409), _) => ("SERVER", true),
            (Some(300..500), _) | (None, Some("invalid_request_error")) => ("INVALID_REQUEST", false),
            _ => ("SERVER", true),
        };
        // What a provider says about a bad key tends to quote part of it.
        let message = match (code, message) {
            (Failure::AUTH, _) => "the provider refused the key",
            (_, "") => "the provider gave no reason",
            _ => message,
        };
        Self {
            failure: Failure { status, ..Failure::new(code, message) },
            retryable,
            retry_after: None,
            refused_whole: false,
        }
    }

    /// Only a refusal of the whole request counts, since after any other fault deltas may have been sent.
    pub(crate) fn is_about_images(&self) -> bool {
        self.refused_whole && self.failure.message.to_lowercase().contains("image")
    }

    /// Makes the fault fit to be logged: without the key, and of bounded length.
    pub(crate) fn without(mut self, key: Option<&str>) -> Self {
        let message = &self.failure.message;
        let message = key.map_or_else(|| message.clone(), |key| message.replace(key, "[key]"));
        self.failure.message = json::prefix(&message, MESSAGE_CHARS).to_owned();
        self
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let seconds = |name, scale: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? / scale).ok();
    let date = || httpdate::parse_http_date(header("retry-after")?).ok()?.duration_since(SystemTime::now()).ok();
    seconds("retry-after-ms", 1000.0).or_else(|| seconds("retry-after", 1.0)).or_else(date)
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::new("TIMEOUT", "the provider did not answer in time", true);
        }
        // The URL may hold a credential.
        let error = error.without_url();
        let cause = std::iter::successors(error.source(), |&cause| cause.source()).last().unwrap_or(&error);
        if let Some(refusal @ Refusal::Private(_)) = cause.downcast_ref() {
            return Self::unusable(&refusal.to_string());
        }
        Self::new("TRANSPORT", format!("the connection to the provider failed: {cause}"), !error.is_builder())
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::new("BAD_RESPONSE", format!("the provider sent an event that cannot be read: {error}"), true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_classified_by_status_and_body() {
        for (status, body, code, retryable) in [
            (Some(401), r#"{"error":{"message":"bad key sk-12***"}}"#, "AUTH", false),
            (Some(402), r#"{"error":{"message":"Insufficient Balance"}}"#, "QUOTA", false),
            (Some(429), r#"{"error":{"code":"insufficient_quota"}}"#, "QUOTA", false),
            (Some(429), "slow down", "RATE_LIMIT", true),
            (Some(400), r#"{"error":{"message":"prompt is too long: 9 > 8"}}"#, "CONTEXT_WINDOW_EXCEEDED", false),
            (Some(404), "", "INVALID_REQUEST", false),
            (Some(529), r#"{"error":{"type":"overloaded_error"}}"#, "SERVER", true),
            (None, r#"{"error":{"type":"overloaded_error","message":"Overloaded"}}"#, "SERVER", true),
            (None, r#"{"error":{"code":429,"message":"busy"}}"#, "RATE_LIMIT", true),
        ] {
            let fault = Fault::from_body(status, body);
            assert_eq!((fault.failure.code.as_str(), fault.retryable), (code, retryable), "{body}");
            assert!(!fault.failure.message.contains("sk-12"));
        }
    }
}
