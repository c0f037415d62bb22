//! The front door: the page, or the exchange of a one-time link for a cookie.

use std::sync::Arc;

use axum::{
    extract::{Query, State},
    http::{HeaderMap, Method, StatusCode, header},
    response::{AppendHeaders, Html, IntoResponse, Response},
};
use remuda_proto::calls::CredentialKind;
use serde::Deserialize;

use super::{
    sign_in::{self, Failure, Way},
    text,
};
use crate::{Gateway, assets, http::Refusal};

const USED: Failure = Failure {
    status: StatusCode::UNAUTHORIZED,
    title: "This sign-in link was used already, or has expired",
    advice: "If you signed in with it in this browser, <a href=./>open Remuda</a>. Otherwise ask for a new link.",
};

/// A browser that comes from another site sends no strict cookie. Loading the link again from here, it does.
const RELOAD: &str = "<!doctype html><meta http-equiv=refresh content=0><title>Remuda</title>";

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
    let earlier = gateway.cookies.read_sign_in(&headers);
    // A link checker's HEAD must not use the link up.
    let Some(link) = visit.token.filter(|_| method == Method::GET) else {
        // Signing it anew carries it through a change of the secret.
        let renewed = earlier.map(|secret| (header::SET_COOKIE, gateway.cookies.write_sign_in(&headers, &secret)));
        return Ok((AppendHeaders(renewed), assets::page(&headers)).into_response());
    };
    if text(&headers, "sec-fetch-site") == Some("cross-site") {
        return Ok(([(header::CACHE_CONTROL, "no-store")], Html(RELOAD)).into_response());
    }
    let Some((member, mut scope)) = gateway.store.redeem(link.trim()).await? else { return Ok(USED.into_response()) };
    // Somebody who accepts a second invitation keeps what the first has proved.
    if let Some(secret) = earlier
        && let Some(earlier) = gateway.store.identify(CredentialKind::SignIn, &secret).await?
        && earlier.member.user == member.user
    {
        scope = scope.zip(earlier.scope).map(|(new, old)| [new, old].concat());
    }
    Ok(sign_in::complete(&gateway, &headers, member, Way::Link(scope), "").await?)
}
