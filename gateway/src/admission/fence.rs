//! The Host and Origin fence, against DNS rebinding and requests from other sites.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use remuda_proto::Error;
use url::{Host, Url};

use super::text;
use crate::{Gateway, http::Refusal};

pub struct Fence {
    public: Option<Url>,
}

/// The `Host` header, as the URL of a page that was loaded from it.
fn addressed(headers: &HeaderMap) -> Option<Url> {
    let host = text(headers, header::HOST).filter(|host| !host.contains(['@', '/', '\\', '?', '#']))?;
    Url::parse(&format!("http://{host}")).ok()
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

impl Fence {
    pub fn new(public: Option<Url>) -> Self {
        Self { public }
    }

    fn trusts_host(&self, headers: &HeaderMap) -> bool {
        let is_public = |url: &Url| self.public.as_ref().is_some_and(|public| public.host() == url.host());
        addressed(headers).is_some_and(|url| is_loopback(&url) || is_public(&url))
    }

    /// Another port of the same host is another origin, though the browser sends it our cookie.
    pub fn is_own_page(&self, headers: &HeaderMap) -> bool {
        let Some(origin) = text(headers, header::ORIGIN) else {
            return !matches!(text(headers, "sec-fetch-site"), Some("cross-site" | "same-site"));
        };
        let plain_http = self.public.as_ref().is_none_or(|public| public.scheme() == "http");
        let direct = addressed(headers).filter(|url| plain_http || is_loopback(url));
        Url::parse(origin)
            .is_ok_and(|origin| self.public.iter().chain(&direct).any(|own| own.origin() == origin.origin()))
    }

    /// The public URL's path, without its last slash.
    fn prefix(&self) -> &str {
        self.public.as_ref().map_or("", |public| public.path().trim_end_matches('/'))
    }
}

pub async fn fence(State(gateway): State<Arc<Gateway>>, mut request: Request, next: Next) -> Response {
    if !gateway.fence.trusts_host(request.headers()) {
        let message = "this Host is not trusted; set REMUDA_PUBLIC_URL to the address that people use";
        return Refusal(Error::forbidden(message)).into_response();
    }
    // A proxy may or may not have taken the prefix off.
    let prefix = gateway.fence.prefix();
    match request.uri().path_and_query().and_then(|path| path.as_str().strip_prefix(prefix)) {
        _ if prefix.is_empty() => {}
        Some(rest) if rest.starts_with('/') => *request.uri_mut() = rest.parse().unwrap_or_default(),
        // The page's URLs are relative, so its own must end in a slash.
        Some(rest) if rest.is_empty() || rest.starts_with('?') => {
            return Redirect::temporary(&format!("{prefix}/{rest}")).into_response();
        }
        _ => {}
    }
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response.headers_mut().insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(pairs: &[(&'static str, &'static str)]) -> HeaderMap {
        pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
    }

    fn team() -> Fence {
        Fence::new(Some("https://team.example/agents/".parse().unwrap()))
    }

    #[test]
    fn only_loopback_and_the_public_host_are_trusted() {
        for host in ["localhost:8080", "LOCALHOST", "127.0.0.1:1", "[::1]:80", "team.example", "Team.Example:443"] {
            assert!(team().trusts_host(&headers(&[("host", host)])), "{host}");
        }
        for host in ["", "other.example", "localhost.other.example", "127.0.0.1.other.example", "a@localhost"] {
            assert!(!team().trusts_host(&headers(&[("host", host)])), "{host}");
        }
    }

    #[test]
    fn an_origin_must_match_in_scheme_host_and_port() {
        let own = |host, origin| team().is_own_page(&headers(&[("host", host), ("origin", origin)]));
        assert!(own("team.example", "https://team.example"));
        assert!(own("127.0.0.1:8080", "https://team.example"));
        assert!(own("localhost:8080", "http://localhost:8080"));
        assert!(!own("localhost:8080", "http://localhost:3000"));
        assert!(!own("team.example", "http://team.example"));
        assert!(!own("team.example", "null"));
        assert!(!team().is_own_page(&headers(&[("host", "team.example"), ("sec-fetch-site", "same-site")])));
    }
}
