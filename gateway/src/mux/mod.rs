//! `/api/remote.mux`: one WebSocket that carries all of a tab's streams.

mod outbox;
mod socket;
mod wire;

use axum::{
    extract::Request,
    response::{IntoResponse, Response},
};
use hyper_util::rt::TokioIo;
pub use outbox::Sink;
use remuda_proto::Error;

use crate::{admission::Principal, http::Refusal};

pub async fn upgrade(principal: Principal, mut request: Request) -> Result<Response, Refusal> {
    let response = tungstenite::handshake::server::create_response_with_body(&request, axum::body::Body::empty)
        .map_err(|error| Error::invalid(format!("this is not a WebSocket handshake: {error}")))?;
    let upgraded = hyper::upgrade::on(&mut request);
    principal.gateway.tasks.clone().spawn(async move {
        if let Ok(io) = upgraded.await {
            metrics::gauge!("remuda_sockets").increment(1);
            socket::run(principal, TokioIo::new(io)).await;
            metrics::gauge!("remuda_sockets").decrement(1);
        }
    });
    Ok(response.into_response())
}
