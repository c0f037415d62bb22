//! The error that a caller sees. Internal causes are logged where they are handled and never travel in it.

use macro_rules_attribute::apply;
use serde_json::{Map, Value};

use crate::{SessionRef, wire, wire_enum};

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum ErrorCode {
    /// No such session, or the caller may not see it.
    #[serde(rename = "session/not-found")]
    SessionNotFound,
    #[serde(rename = "session/forbidden")]
    SessionForbidden,
    /// The item has left the queue.
    #[serde(rename = "session/queue-item-not-found")]
    QueueItemNotFound,
    /// No such approval or question.
    #[serde(rename = "interaction/not-found")]
    InteractionNotFound,
    /// Somebody else answered first, or the turn ended.
    #[serde(rename = "interaction/settled")]
    InteractionSettled,
    /// No such file, attachment, job or turn in this session.
    #[serde(rename = "session/resource-not-found")]
    ResourceNotFound,
    /// The workspace could not do it; the message says why.
    #[serde(rename = "workspace/failed")]
    WorkspaceFailed,
    /// The tenant's or the person's tokens for this month are used up.
    #[serde(rename = "tenant/budget-exceeded")]
    BudgetExceeded,
    /// With `details.signIn`, a URL relative to the page, if there is an identity provider.
    #[serde(rename = "gateway/unauthenticated")]
    Unauthenticated,
    /// The `Host` or `Origin` is not trusted, or the caller lacks a role in the tenant.
    #[serde(rename = "gateway/forbidden")]
    Forbidden,
    /// No such method or stream.
    #[serde(rename = "gateway/invocation-unavailable")]
    UnknownEndpoint,
    #[serde(rename = "gateway/input-invalid")]
    InputInvalid,
    #[serde(rename = "gateway/too-large")]
    TooLarge,
    #[serde(rename = "gateway/rate-limited")]
    RateLimited,
    /// Send the same call again.
    #[serde(rename = "gateway/unavailable")]
    Unavailable,
    #[serde(rename = "gateway/internal")]
    Internal,
    /// This reader fell too far behind; open the stream again.
    #[serde(rename = "stream/overflow")]
    Overflow,
}

#[apply(wire!)]
#[derive(thiserror::Error)]
#[error("{message}")]
#[ts(rename = "RemoteError")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    #[serde(default)]
    #[ts(type = "Record<string, unknown>")]
    pub details: Map<String, Value>,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), details: Map::new() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InputInvalid, message)
    }

    pub fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::TooLarge, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Forbidden, message)
    }

    pub fn missing(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::ResourceNotFound, message)
    }

    pub fn unavailable() -> Self {
        Self::new(ErrorCode::Unavailable, "the service is unavailable for now; send the same call again")
    }

    pub fn internal() -> Self {
        Self::new(ErrorCode::Internal, "the server failed; its log has the cause")
    }

    pub fn overflow() -> Self {
        Self::new(ErrorCode::Overflow, "this reader fell too far behind; open the stream again")
    }

    pub fn not_found(session: &SessionRef) -> Self {
        let mut error = Self::new(ErrorCode::SessionNotFound, "no such session");
        error.details.insert("sessionId".into(), session.0.chars().take(200).collect::<String>().into());
        error
    }
}
