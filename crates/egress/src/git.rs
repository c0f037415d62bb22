//! A reverse proxy for a session's one repository. It adds the credential, which thus never enters the sandbox, and
//! lets a push through only when a person has approved it.

use bytes::{Bytes, BytesMut};
use futures_util::{StreamExt, stream};
use http_body_util::BodyExt;
use hyper::{Method, Request, Response, StatusCode, body::Incoming, header};
use parking_lot::Mutex;
use url::Url;

use crate::{
    Egress, Refusal,
    http::{REDIRECTS, destination, redirect, unreachable},
    proxy::{Body, text},
};

const PUSH: &str = "git-receive-pack";
/// Every ref of a push is shown for approval, so there can be only so many.
const PUSHED_REFS: usize = 100;
const COMMAND_BYTES: usize = 64 << 10;

pub struct Remote {
    url: String,
    /// Where the repository turned out to be, after redirects within its origin.
    base: Mutex<String>,
    /// A user name and a token.
    credential: Option<(String, String)>,
}

fn invalid(reason: &str) -> Refusal {
    Refusal::Invalid(reason.to_owned())
}

/// The part of git's protocol that `rest` asks for. Nothing else on the repository's host gets the credential.
fn service<'a>(method: &Method, rest: &'a str) -> Option<&'a str> {
    let service = rest.strip_prefix(".git").unwrap_or(rest).strip_prefix('/')?.trim_start_matches('/');
    let is_plain = |path: &str| {
        path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-.".contains(&byte)) && !path.contains("..")
    };
    let known = match service {
        "git-upload-pack" | PUSH => method == Method::POST,
        "HEAD" | "info/refs" | "info/refs?service=git-upload-pack" | "info/refs?service=git-receive-pack" => {
            method == Method::GET
        }
        // Servers of static files speak the dumb protocol.
        path => method == Method::GET && path.starts_with("objects/") && is_plain(path),
    };
    known.then_some(service)
}

/// The ref updates at the start of a push, or `None` if `body` does not hold all of them yet.
fn pushed_refs(mut body: &[u8]) -> Result<Option<Vec<String>>, Refusal> {
    let unreadable = || invalid("the push cannot be read");
    let mut refs = Vec::new();
    while let Some(length) = body.get(..4) {
        let length =
            str::from_utf8(length).ok().and_then(|hex| usize::from_str_radix(hex, 16).ok()).ok_or_else(unreadable)?;
        if length == 0 {
            return Ok(Some(refs));
        }
        let Some((line, rest)) = body.split_at_checked(length) else { break };
        let line = String::from_utf8_lossy(line.get(4..).ok_or_else(unreadable)?);
        match line.split('\0').next().unwrap_or_default().trim_end().split(' ').collect::<Vec<_>>()[..] {
            ["shallow", _] => {}
            [_, new, name] if refs.len() < PUSHED_REFS && new.bytes().all(|digit| digit == b'0') => {
                refs.push(format!("delete {name}"))
            }
            [_, new, name] if refs.len() < PUSHED_REFS => {
                refs.push(format!("{name} → {}", new.get(..12).unwrap_or(new)))
            }
            _ => return Err(unreadable()),
        }
        body = rest;
    }
    Ok(None)
}

impl Remote {
    pub fn has_credential(&self) -> bool {
        self.credential.is_some()
    }

    pub(crate) const HOST: &str = "repository.remuda.invalid";
    /// What git in the sandbox is told to use in place of the repository's URL.
    pub const ALIAS: &str = "http://repository.remuda.invalid/r";

    pub fn new(url: String, credential: Option<(String, String)>) -> Self {
        Self { base: Mutex::new(url.clone()), url, credential }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub(crate) async fn answer(&self, egress: &Egress, request: Request<Incoming>) -> Result<Response<Body>, Refusal> {
        let (head, body) = request.into_parts();
        let rest = head.uri.path_and_query().and_then(|path| path.as_str().strip_prefix("/r")).unwrap_or_default();
        // Git rewrites every URL that starts like ours. Such a one goes on as an ordinary request.
        let Some(service) = service(&head.method, rest) else { return see_other(&format!("{}{rest}", self.url)) };
        let mut body = match service {
            PUSH if head.headers.contains_key(header::CONTENT_ENCODING) => {
                return Err(invalid("the push cannot be read"));
            }
            PUSH => Some(self.approve_push(egress, body).await?),
            _ => (head.method == Method::POST).then(|| reqwest::Body::wrap_stream(body.into_data_stream())),
        };

        // The person who named the repository has approved its host. The guard on addresses holds all the same.
        let mut url = Url::parse(&format!("{}/{service}", self.base.lock()))
            .map_err(|_| invalid("the repository's URL is bad"))?;
        let (client, destination) = (egress.client(&url).await?, destination(&url)?);
        for _ in 0..REDIRECTS {
            let mut upstream = client.request(head.method.clone(), url.clone());
            for name in ["accept", "content-type", "content-encoding", "content-length", "git-protocol", "user-agent"] {
                upstream =
                    head.headers.get(name).into_iter().fold(upstream, |upstream, value| upstream.header(name, value));
            }
            upstream =
                self.credential.iter().fold(upstream, |upstream, (user, token)| upstream.basic_auth(user, Some(token)));
            upstream = body.take().into_iter().fold(upstream, reqwest::RequestBuilder::body);
            let response = upstream.send().await.map_err(|error| unreachable(&destination, &error))?;
            let Some(next) = redirect(&url, &response) else { return self.relay(response) };
            match next
                .as_str()
                .strip_suffix(service)
                .filter(|_| next.origin() == url.origin() && head.method == Method::GET)
            {
                Some(base) => *self.base.lock() = base.trim_end_matches('/').to_owned(),
                None => return see_other(next.as_str()),
            }
            url = next;
        }
        Err(invalid("the repository redirects too often"))
    }

    async fn approve_push(&self, egress: &Egress, body: Incoming) -> Result<reqwest::Body, Refusal> {
        let (mut rest, mut start) = (body.into_data_stream(), BytesMut::new());
        let refs = loop {
            match pushed_refs(&start)? {
                Some(refs) => break refs,
                None if start.len() > COMMAND_BYTES => return Err(invalid("the push names too many refs")),
                None => start
                    .extend(rest.next().await.and_then(Result::ok).ok_or_else(|| invalid("the push was cut short"))?),
            }
        };
        // Git sends a push of nothing before a large one, to test the credential.
        if refs.is_empty() {
            return Ok(Bytes::from_static(b"0000").into());
        }
        if !egress.ask(egress.0.consent.allows_push(self.url.clone(), refs)).await {
            return Err(invalid("the push was not approved"));
        }
        Ok(reqwest::Body::wrap_stream(stream::iter([Ok(start.freeze())]).chain(rest)))
    }

    fn relay(&self, response: reqwest::Response) -> Result<Response<Body>, Refusal> {
        // On a 401 git would ask for a password, and nobody is there to type one.
        if response.status() == StatusCode::UNAUTHORIZED {
            let reason = if self.credential.is_some() {
                "refused the stored git credential"
            } else {
                "needs a git credential, and none is stored"
            };
            return Err(Refusal::Invalid(format!("{} {reason}", self.url)));
        }
        let mut relayed = Response::new(());
        *relayed.status_mut() = response.status();
        relayed
            .headers_mut()
            .extend(response.headers().get(header::CONTENT_TYPE).map(|kind| (header::CONTENT_TYPE, kind.clone())));
        Ok(relayed.map(|()| reqwest::Body::from(response).map_err(Into::into).boxed_unsync()))
    }
}

fn see_other(location: &str) -> Result<Response<Body>, Refusal> {
    let mut response = text(StatusCode::TEMPORARY_REDIRECT, String::new());
    response.headers_mut().insert(header::LOCATION, location.try_into().map_err(|_| invalid("the redirect is bad"))?);
    Ok(response)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_gits_own_requests_get_the_credential() {
        assert_eq!(service(&Method::POST, ".git/git-upload-pack"), Some("git-upload-pack"));
        for rest in [
            "-other/info/refs",
            "/../other/info/refs",
            "/objects/../../api",
            "/objects/%2e%2e/x",
            "/settings",
            "/git-receive-pack",
        ] {
            assert_eq!(service(&Method::GET, rest), None, "{rest}");
        }
    }

    #[test]
    fn a_push_is_described_once_all_its_commands_have_come() {
        let line = |text: String| format!("{:04x}{text}", text.len() + 4);
        let (zero, commit) = ("0".repeat(40), "a".repeat(40));
        let commands = line(format!("{zero} {commit} refs/heads/fix\0 report-status"))
            + &line(format!("{commit} {zero} refs/tags/old"));
        assert_eq!(pushed_refs(commands.as_bytes()), Ok(None));
        let refs = pushed_refs(format!("{commands}0000PACK").as_bytes()).unwrap().unwrap();
        assert_eq!(refs, ["refs/heads/fix → aaaaaaaaaaaa", "delete refs/tags/old"]);
        assert!(pushed_refs(line("push-cert\0".into()).as_bytes()).is_err());
    }
}
