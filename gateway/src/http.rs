//! The public listener.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    body::Body,
    extract::Query,
    http::{StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures_util::Stream;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use remuda_proto::{Error, ErrorCode};
use serde::de::DeserializeOwned;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use crate::{Gateway, routes};

/// Also how long a connection may idle. It is longer than proxies keep theirs, so they never reuse one as it closes.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
/// What a drain gives calls in flight, beyond the time over which it closes sockets.
const CALL_GRACE: Duration = Duration::from_secs(10);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// A broken connection is its client's concern.
async fn converse(
    io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    router: Router,
    draining: CancellationToken,
) {
    let connection = hyper::server::conn::http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .serve_connection(TokioIo::new(io), TowerToHyperService::new(router))
        .with_upgrades();
    let mut connection = std::pin::pin!(connection);
    if draining.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}

pub async fn serve(mut listener: TcpListener, tls: Option<TlsAcceptor>, gateway: &Arc<Gateway>) {
    let router = routes::router(gateway.clone());
    while let Some((socket, _)) =
        gateway.draining.run_until_cancelled(axum::serve::Listener::accept(&mut listener)).await
    {
        let _ = socket.set_nodelay(true);
        let (router, draining) = (router.clone(), gateway.draining.clone());
        match tls.clone() {
            None => gateway.tasks.spawn(converse(socket, router, draining)),
            Some(tls) => gateway.tasks.spawn(async move {
                if let Ok(Ok(socket)) = tokio::time::timeout(HANDSHAKE_TIMEOUT, tls.accept(socket)).await {
                    converse(socket, router, draining).await;
                }
            }),
        };
    }
    drop(listener);
    gateway.tasks.close();
    let _ = tokio::time::timeout(gateway.spread + CALL_GRACE, gateway.tasks.wait()).await;
}

pub fn json(status: StatusCode, body: Bytes) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")], body).into_response()
}

pub fn query<T: DeserializeOwned>(uri: &Uri) -> Result<T, Error> {
    Query::try_from_uri(uri).map(|Query(query)| query).map_err(|error| Error::invalid(error.body_text()))
}

/// A file that the browser saves and never shows.
pub fn download(
    name: &str,
    kind: &str,
    cache: &str,
    pieces: impl Stream<Item = Result<Bytes, Error>> + Send + 'static,
) -> Response {
    let name: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
    let disposition = format!("attachment; filename*=UTF-8''{}", name.replace('+', "%20"));
    let headers =
        [(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, &disposition), (header::CACHE_CONTROL, cache)];
    (headers, Body::from_stream(pieces)).into_response()
}

/// The status for an error that is not a method's own answer.
pub fn status(error: &Error) -> StatusCode {
    match error.code {
        ErrorCode::Unauthenticated => StatusCode::UNAUTHORIZED,
        ErrorCode::Forbidden | ErrorCode::SessionForbidden => StatusCode::FORBIDDEN,
        ErrorCode::SessionNotFound | ErrorCode::ResourceNotFound | ErrorCode::UnknownEndpoint => StatusCode::NOT_FOUND,
        ErrorCode::WorkspaceFailed => StatusCode::CONFLICT,
        ErrorCode::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        ErrorCode::RateLimited | ErrorCode::BudgetExceeded => StatusCode::TOO_MANY_REQUESTS,
        ErrorCode::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        ErrorCode::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::BAD_REQUEST,
    }
}

/// The failure of a route that has no envelope: a status and `{error}`.
pub struct Refusal(pub Error);

impl<E: Into<Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        json(status(&self.0), remuda_proto::json::Object::default().field("error", &self.0).finish())
    }
}
