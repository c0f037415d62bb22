//! The last step of every way to sign in, and the page that says why one failed.

use std::time::Duration;

use axum::{
    http::{HeaderMap, StatusCode, header},
    response::{Html, IntoResponse, Redirect, Response},
};
use remuda_proto::{
    CallKey, Error, Member,
    calls::{AuditAction, CredentialKind},
    names,
};
use remuda_store::{
    audit::Actor,
    credentials::{IDLE_SIGN_IN, Scope, Terms},
};

use super::text;
use crate::Gateway;

pub enum Way {
    Link(Scope),
    /// It has a fixed length, so that the provider gets to decide again.
    Provider(Duration),
}

/// Sets the cookie and goes on to the page, at `fragment`.
pub async fn complete(
    gateway: &Gateway,
    headers: &HeaderMap,
    member: Member,
    way: Way,
    fragment: &str,
) -> Result<Response, Error> {
    let (how, scope, lifetime) = match way {
        Way::Link(scope) => ("link", scope, None),
        Way::Provider(lifetime) => ("provider", None, Some(lifetime)),
    };
    let terms = Terms {
        name: names::tidy(text(headers, header::USER_AGENT).unwrap_or_default()),
        sliding: lifetime.is_none(),
        scope,
        ..Terms::new(member.user, CredentialKind::SignIn, lifetime.or(Some(IDLE_SIGN_IN)))
    };
    let name = gateway.store.person(member.user).await?.label();
    let deed = Actor { tenant: member.tenant, name, key: CallKey::fresh() }.did(AuditAction::SignIn, how, &terms.name);
    let Some(sign_in) = gateway.store.issue(&gateway.vault, &terms, &deed).await? else {
        return Ok(NO_ACCESS.into_response());
    };
    metrics::counter!("remuda_sign_ins_total", "outcome" => "ok").increment(1);
    let cookie = gateway.cookies.write_sign_in(headers, &sign_in.token);
    let headers = [(header::CACHE_CONTROL, "no-store"), (header::SET_COOKIE, &cookie)];
    Ok((headers, Redirect::to(&format!("./{fragment}"))).into_response())
}

/// Its texts are constants, so nothing that a request or a provider says reaches the page.
pub struct Failure {
    pub status: StatusCode,
    pub title: &'static str,
    pub advice: &'static str,
}

pub const NO_ACCESS: Failure = Failure {
    status: StatusCode::FORBIDDEN,
    title: "This account has no access",
    advice: "Ask whoever runs Remuda to admit your group or your email's domain, or <a href=sign-in?again>use another account</a>.",
};

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let outcome = if self.status.is_server_error() { "failed" } else { "refused" };
        metrics::counter!("remuda_sign_ins_total", "outcome" => outcome).increment(1);
        let page = format!(
            "<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\
             <meta name=color-scheme content='light dark'><title>Remuda</title><body style='background:Canvas'>\
             <main style='font:16px/1.5 system-ui,sans-serif;max-width:30rem;margin:20vh auto;padding:1rem'>\
             <h1 style=font-size:1.4rem>{}</h1><p>{}</main>",
            self.title, self.advice
        );
        (self.status, [(header::CACHE_CONTROL, "no-store")], Html(page)).into_response()
    }
}
