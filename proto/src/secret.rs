//! The cluster's one secret, and the keys that derive from it.

use std::{fmt, str::FromStr};

const MIN_CHARS: usize = 32;

#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    /// A key that is good for `purpose` alone.
    pub fn derive(&self, purpose: &str) -> [u8; 32] {
        blake3::derive_key(purpose, self.0.as_bytes())
    }
}

impl FromStr for Secret {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.chars().count() < MIN_CHARS {
            return Err(format!("it must have at least {MIN_CHARS} characters"));
        }
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}
