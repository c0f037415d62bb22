//! `POST /api/<namespace>/<method>`: the envelope around every call.

mod account;
mod credentials;
pub mod listing;
mod operator;
mod sessions;
mod sharing;
mod table;

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::{
    body::{Body, HttpBody},
    extract::State,
    http::{HeaderMap, StatusCode, Uri},
    response::Response,
};
use bytes::Bytes;
use http_body_util::{BodyExt, Limited};
pub use operator::Operator;
use remuda_proto::{
    Error, ErrorCode,
    envelope::ClientRequest,
    json::{self, Object},
    limits,
};
pub use table::{Table, table};
use tracing::Instrument;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use crate::{Gateway, admission::Principal, http};

/// Longer than a takeover from a frozen node, so that callers do not notice one.
pub const DEADLINE: Duration = Duration::from_secs(8);
/// For calls that may first have to restore or copy a workspace.
pub const SLOW_DEADLINE: Duration = Duration::from_secs(120);
const BODY_TIMEOUT: Duration = Duration::from_secs(300);

pub async fn serve(State(gateway): State<Arc<Gateway>>, uri: Uri, headers: HeaderMap, body: Body) -> Response {
    let mut rpc_id = String::new();
    let (status, result) = match run(&gateway, &uri.path()["/api/".len()..], &headers, body, &mut rpc_id).await {
        Ok(answer) => (StatusCode::OK, answer),
        Err(refusal) => (http::status(&refusal), Err(refusal)),
    };
    let outcome = match result {
        // A call with no result has no `value`.
        Ok(value) if value.is_empty() => Object::default().field("ok", &true),
        Ok(value) => Object::default().field("ok", &true).raw("value", &value),
        Err(error) => Object::default().field("ok", &false).field("error", &error),
    };
    http::json(
        status,
        Object::typed("server-response").field("rpcId", &rpc_id).raw("result", &outcome.finish()).finish(),
    )
}

/// The outer error is a request that never became a call. The inner one is the call's own, and travels with HTTP 200.
async fn run(
    gateway: &Arc<Gateway>,
    name: &str,
    headers: &HeaderMap,
    body: Body,
    rpc_id: &mut String,
) -> Result<Result<Bytes, Error>, Error> {
    // A stranger's body is not read. While Postgres is away nobody can be told from one.
    let principal = match Principal::admit(gateway, headers).await {
        Err(error) if !matches!(error.code, ErrorCode::Unavailable | ErrorCode::RateLimited) => return Err(error),
        admitted => admitted,
    };
    let (name, handler) = gateway.methods.get(name)?;
    let body = read(body, limits::CALL_BYTES).await?;
    let request: ClientRequest = json::decode("body", body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body))?;
    check_id("rpcId", &request.rpc_id)?;
    *rpc_id = request.rpc_id;
    if request.method != name {
        return Err(Error::invalid(format!("method: it must be {name:?}, as in the path")));
    }
    let call = async {
        let principal = principal?;
        let member = principal.identity.member;
        gateway.limits.paced(member, handler(principal, rpc_id.clone(), request.payload.args.get().as_bytes())?).await
    };
    let started = std::time::Instant::now();
    let span = tracing::info_span!("call", otel.kind = "server", method = name, "error.type" = tracing::field::Empty);
    if !span.is_disabled() {
        let fields = ["traceparent", "tracestate"]
            .map(|name| Some((name.to_owned(), headers.get(name)?.to_str().ok()?.to_owned())));
        let fields: HashMap<_, _> = fields.into_iter().flatten().collect();
        let _ =
            span.set_parent(opentelemetry::global::get_text_map_propagator(|propagator| propagator.extract(&fields)));
    }
    let answer = call.instrument(span.clone()).await;
    span.record("error.type", answer.as_ref().err().map(|error| json::name(&error.code)));
    let outcome = match answer.as_ref().map_err(|error| error.code) {
        Ok(_) => "ok",
        Err(ErrorCode::Unavailable) => "unavailable",
        Err(ErrorCode::Internal) => "error",
        Err(_) => "refused",
    };
    metrics::histogram!("remuda_call_seconds", "method" => name, "outcome" => outcome).record(started.elapsed());
    Ok(answer)
}

pub async fn within<T>(limit: Duration, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    tokio::time::timeout(limit, work).await.unwrap_or_else(|_| Err(Error::unavailable()))
}

pub fn check_id(field: &str, id: &str) -> Result<(), Error> {
    match id.len() {
        1..=limits::ID_BYTES => Ok(()),
        _ => Err(Error::invalid(format!("{field}: it must have 1 to {} bytes", limits::ID_BYTES))),
    }
}

/// Reads a body of at most `limit` bytes.
pub async fn read(mut body: Body, limit: usize) -> Result<Bytes, Error> {
    let too_large = || Error::too_large(format!("the body is larger than {limit} bytes"));
    let read = async {
        if body.size_hint().lower() > limit as u64 {
            return Err(too_large());
        }
        match Limited::new(&mut body, limit).collect().await {
            Ok(collected) => Ok(collected.to_bytes()),
            Err(error) if error.is::<http_body_util::LengthLimitError>() => Err(too_large()),
            Err(_) => Err(Error::invalid("the body ended early")),
        }
    };
    let read =
        tokio::time::timeout(BODY_TIMEOUT, read).await.map_err(|_| Error::invalid("the body came too slowly"))?;
    if read.is_err() {
        // Closing on a client that is still sending resets the connection, and it would never see the refusal.
        tokio::spawn(tokio::time::timeout(Duration::from_secs(5), async move {
            while let Some(Ok(_)) = body.frame().await {}
        }));
    }
    read
}
