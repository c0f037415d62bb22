//! Signed cookies. The one that signs a person in only names a sign-in which Postgres holds.

use std::time::Duration;

use axum::http::{HeaderMap, header};
use cookie::{Cookie, SameSite};
use jsonwebtoken::{DecodingKey, EncodingKey, Validation};
use remuda_proto::Secret;
use remuda_store::credentials::DAY;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use url::Url;

use super::text;

/// The longest that browsers keep a cookie. The sign-in's row decides when it really ends.
const SIGN_IN_COOKIE: Duration = DAY.saturating_mul(400);

#[derive(Serialize, Deserialize)]
struct Claims<T> {
    value: T,
    /// The cookie's name, so that it is good for nothing else.
    aud: String,
    exp: u64,
}

pub struct Cookies {
    encoding: EncodingKey,
    decoding: Vec<DecodingKey>,
    secure: bool,
}

/// Browsers share cookies between the ports of a host, so each authority has a name of its own.
fn sign_in_name(headers: &HeaderMap) -> String {
    let authority = text(headers, header::HOST).unwrap_or_default().to_ascii_lowercase();
    format!("remuda-auth-{}", &blake3::hash(authority.as_bytes()).to_hex()[..12])
}

impl Cookies {
    pub fn new(secret: &Secret, public: Option<&Url>) -> Self {
        let keys = secret.derive("remuda 2027 sign-in cookie");
        Self {
            encoding: EncodingKey::from_secret(&keys[0]).expect("32 bytes make a key"),
            decoding: keys.iter().map(|key| DecodingKey::from_secret(key).expect("32 bytes make a key")).collect(),
            secure: public.is_some_and(|url| url.scheme() == "https"),
        }
    }

    /// The value of `Set-Cookie`. It has no `Path`, so it holds for the prefix that the request came under.
    pub fn write(&self, name: String, value: impl Serialize, lifetime: Duration, same_site: SameSite) -> String {
        let claims = Claims { value, aud: name, exp: jsonwebtoken::get_current_timestamp() + lifetime.as_secs() };
        let token = jsonwebtoken::encode(&jsonwebtoken::Header::default(), &claims, &self.encoding);
        let cookie = Cookie::build((claims.aud, token.expect("the key fits the algorithm"))).http_only(true);
        let max_age = cookie::time::Duration::seconds(lifetime.as_secs() as i64);
        cookie.same_site(same_site).secure(self.secure).max_age(max_age).to_string()
    }

    pub fn read<T: DeserializeOwned>(&self, headers: &HeaderMap, name: &str) -> Option<T> {
        let mut validation = Validation::default();
        validation.set_audience(&[name]);
        let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let mut own = lines.flat_map(Cookie::split_parse).flatten().filter(|cookie| cookie.name() == name);
        own.find_map(|cookie| {
            let open = |key| jsonwebtoken::decode::<Claims<T>>(cookie.value(), key, &validation).ok();
            Some(self.decoding.iter().find_map(open)?.claims.value)
        })
    }

    pub fn write_sign_in(&self, headers: &HeaderMap, secret: &str) -> String {
        self.write(sign_in_name(headers), secret, SIGN_IN_COOKIE, SameSite::Strict)
    }

    pub fn read_sign_in(&self, headers: &HeaderMap) -> Option<String> {
        self.read(headers, &sign_in_name(headers))
    }
}
