//! The public listener.

use std::{sync::Arc, time::Duration};

use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use remuda_proto::{Error, ErrorCode};
use tokio::net::TcpListener;

use crate::{Gateway, routes};

/// Also how long a connection may idle. It is longer than proxies keep theirs, so they never reuse one as it closes.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
/// What a drain gives calls in flight, beyond the time over which it closes sockets.
const CALL_GRACE: Duration = Duration::from_secs(10);

pub async fn serve(mut listener: TcpListener, gateway: &Arc<Gateway>) {
    let router = routes::router(gateway.clone());
    while let Some((socket, _)) =
        gateway.draining.run_until_cancelled(axum::serve::Listener::accept(&mut listener)).await
    {
        let _ = socket.set_nodelay(true);
        let connection = hyper::server::conn::http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .serve_connection(TokioIo::new(socket), TowerToHyperService::new(router.clone()))
            .with_upgrades();
        let draining = gateway.draining.clone();
        gateway.tasks.spawn(async move {
            let mut connection = std::pin::pin!(connection);
            // A broken connection is its client's concern.
            if draining.run_until_cancelled(connection.as_mut()).await.is_none() {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        });
    }
    drop(listener);
    gateway.tasks.close();
    let _ = tokio::time::timeout(gateway.spread + CALL_GRACE, gateway.tasks.wait()).await;
}

pub fn json(status: StatusCode, body: Bytes) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")], body).into_response()
}

/// The status for an error that is not a method's own answer.
pub fn status(error: &Error) -> StatusCode {
    match error.code {
        ErrorCode::Unauthenticated => StatusCode::UNAUTHORIZED,
        ErrorCode::Forbidden | ErrorCode::SessionForbidden => StatusCode::FORBIDDEN,
        ErrorCode::SessionNotFound | ErrorCode::ResourceNotFound | ErrorCode::UnknownEndpoint => StatusCode::NOT_FOUND,
        ErrorCode::WorkspaceFailed => StatusCode::CONFLICT,
        ErrorCode::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        ErrorCode::RateLimited => StatusCode::TOO_MANY_REQUESTS,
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
