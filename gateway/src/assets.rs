//! The page's files. They are compressed when the page is built, not here.

use axum::{
    body::Body,
    http::{HeaderMap, Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};

#[derive(rust_embed::Embed)]
#[folder = "../web/dist"]
#[allow_missing = true]
struct Dist;

const POLICY: &str =
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'";

pub async fn serve(method: Method, uri: Uri, headers: HeaderMap) -> Response {
    let found = matches!(method, Method::GET | Method::HEAD).then(|| file(&uri.path()[1..], &headers)).flatten();
    found.unwrap_or_else(|| StatusCode::NOT_FOUND.into_response())
}

pub fn page(headers: &HeaderMap) -> Response {
    let unbuilt = (StatusCode::SERVICE_UNAVAILABLE, "This binary was built without the page. Build it with ./run.");
    file("index.html", headers).unwrap_or_else(|| unbuilt.into_response())
}

fn accepts(headers: &HeaderMap, encoding: &str) -> bool {
    let offers = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    offers.split(',').map(|offer| offer.split_once(";q=").unwrap_or((offer, "1"))).any(|(name, quality)| {
        name.trim().eq_ignore_ascii_case(encoding) && quality.trim().parse().is_ok_and(|quality: f32| quality > 0.0)
    })
}

fn file(path: &str, headers: &HeaderMap) -> Option<Response> {
    let plain = Dist::get(path)?;
    let kind = plain.metadata.mimetype();
    let kind = if kind.starts_with("text/") { format!("{kind}; charset=utf-8") } else { kind.to_owned() };
    let tag = format!("W/\"{}\"", &blake3::Hash::from(plain.metadata.sha256_hash()).to_hex()[..20]);
    // A name under `assets/` holds the hash of its content.
    let cache = if path.starts_with("assets/") { "public, max-age=31536000, immutable" } else { "no-cache" };
    let response = Response::builder()
        .header(header::ETAG, &tag)
        .header(header::CACHE_CONTROL, cache)
        .header(header::VARY, "accept-encoding")
        .header(header::CONTENT_SECURITY_POLICY, POLICY);
    if headers.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
        return response.status(StatusCode::NOT_MODIFIED).body(Body::empty()).ok();
    }
    let response = response.header(header::CONTENT_TYPE, kind);
    let compressed = [("br", "br"), ("gzip", "gz")]
        .into_iter()
        .filter(|(encoding, _)| accepts(headers, encoding))
        .find_map(|(encoding, suffix)| Some((encoding, Dist::get(&format!("{path}.{suffix}"))?)));
    match compressed {
        Some((encoding, file)) => response.header(header::CONTENT_ENCODING, encoding).body(file.data.into()).ok(),
        None => response.body(plain.data.into()).ok(),
    }
}
