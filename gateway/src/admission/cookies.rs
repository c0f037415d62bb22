//! The sign-in cookie: a signed token that names a sign-in which Postgres holds.

use axum::http::{HeaderMap, header};
use cookie::{Cookie, SameSite};
use jsonwebtoken::{DecodingKey, EncodingKey, Validation};
use remuda_proto::Secret;
use remuda_store::accounts::Credential;
use serde::{Deserialize, Serialize};
use url::Url;

use super::text;

#[derive(Serialize, Deserialize)]
struct Claims {
    sub: String,
    /// The cookie's name, so that it is good at one authority alone.
    aud: String,
    exp: u64,
}

pub struct Cookies {
    encoding: EncodingKey,
    decoding: DecodingKey,
    secure: bool,
}

/// Browsers share cookies between the ports of a host, so each authority has a name of its own.
fn name(headers: &HeaderMap) -> String {
    let authority = text(headers, header::HOST).unwrap_or_default().to_ascii_lowercase();
    format!("remuda-auth-{}", &blake3::hash(authority.as_bytes()).to_hex()[..12])
}

impl Cookies {
    pub fn new(secret: &Secret, public: Option<&Url>) -> Self {
        let key = secret.derive("remuda 2027 sign-in cookie");
        let secure = public.is_some_and(|url| url.scheme() == "https");
        let encoding = EncodingKey::from_secret(&key).expect("32 bytes make a key");
        Self { encoding, decoding: DecodingKey::from_secret(&key).expect("32 bytes make a key"), secure }
    }

    /// The value of `Set-Cookie`. It has no `Path`, so it holds for the prefix that the link was opened under.
    pub fn write(&self, headers: &HeaderMap, sign_in: String) -> jsonwebtoken::errors::Result<String> {
        let lifetime = Credential::SignIn.lifetime().unwrap_or_default().as_secs();
        let claims = Claims { sub: sign_in, aud: name(headers), exp: jsonwebtoken::get_current_timestamp() + lifetime };
        let token = jsonwebtoken::encode(&jsonwebtoken::Header::default(), &claims, &self.encoding)?;
        let cookie = Cookie::build((claims.aud, token)).http_only(true).same_site(SameSite::Strict);
        Ok(cookie.secure(self.secure).max_age(cookie::time::Duration::seconds(lifetime as i64)).to_string())
    }

    pub fn read(&self, headers: &HeaderMap) -> Option<String> {
        let name = name(headers);
        let mut validation = Validation::default();
        validation.set_audience(&[&name]);
        let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let mut own = lines.flat_map(Cookie::split_parse).flatten().filter(|cookie| cookie.name() == name);
        own.find_map(|cookie| {
            Some(jsonwebtoken::decode::<Claims>(cookie.value(), &self.decoding, &validation).ok()?.claims.sub)
        })
    }
}
