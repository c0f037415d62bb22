//! `/api/remote.mux`: one WebSocket that carries all of a tab's streams.

mod outbox;
mod socket;
mod warden;
mod wire;

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use hyper_util::rt::TokioIo;
pub use outbox::{Outbox, Sink};
use remuda_proto::Error;
pub use warden::Warden;

use crate::{Gateway, admission::Principal, http::Refusal};

pub async fn upgrade(State(gateway): State<Arc<Gateway>>, mut request: Request) -> Result<Response, Refusal> {
    let principal = Principal::identify(&gateway, request.headers()).await?;
    let response = tungstenite::handshake::server::create_response_with_body(&request, axum::body::Body::empty)
        .map_err(|error| Error::invalid(format!("this is not a WebSocket handshake: {error}")))?;
    let (place, upgraded) = (gateway.limits.socket(principal.identity.member)?, hyper::upgrade::on(&mut request));
    gateway.tasks.spawn(async move {
        if let Ok(io) = upgraded.await {
            metrics::gauge!("remuda_sockets").increment(1);
            socket::run(principal, TokioIo::new(io)).await;
            metrics::gauge!("remuda_sockets").decrement(1);
        }
        drop(place);
    });
    Ok(response.into_response())
}
