//! The front door: the page, or the exchange of a one-time link for a cookie.

use std::sync::Arc;

use axum::{
    extract::{Query, State},
    http::{HeaderMap, Method, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use remuda_proto::Error;
use remuda_store::accounts::Credential;
use serde::Deserialize;

use crate::{Gateway, assets, http::Refusal};

/// A browser that follows a link from elsewhere sends no strict cookie, so this page lets a signed-in person go on.
const USED: &str = "<!doctype html><meta charset=utf-8><meta name=viewport content='width=device-width'>\
    <title>Remuda</title><h1>This sign-in link was used already, or has expired</h1>\
    <p>If you signed in with it in this browser, <a href=./>open Remuda</a>. \
    Otherwise get a new link from <code>remuda admin link</code>.";

#[derive(Deserialize)]
pub struct Visit {
    token: Option<String>,
}

pub async fn front_door(
    State(gateway): State<Arc<Gateway>>,
    method: Method,
    Query(visit): Query<Visit>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    // A link checker's HEAD must not use the link up.
    let Some(link) = visit.token.filter(|_| method == Method::GET) else { return Ok(assets::page(&headers)) };
    let no_store = [(header::CACHE_CONTROL, "no-store")];
    let Some(member) = gateway.store.redeem(link.trim()).await? else {
        return Ok((StatusCode::UNAUTHORIZED, no_store, axum::response::Html(USED)).into_response());
    };
    let sign_in = gateway.store.issue(member, Credential::SignIn).await?;
    let cookie = gateway.cookies.write(&headers, sign_in).map_err(|error| {
        tracing::error!(%error, "cannot sign a cookie");
        Error::internal()
    })?;
    Ok((no_store, [(header::SET_COOKIE, cookie)], Redirect::to("./")).into_response())
}
