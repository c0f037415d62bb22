//! The cluster's secret, and the keys that derive from it.

use std::{fmt, str::FromStr};

const MIN_CHARS: usize = 32;

#[derive(Clone)]
pub struct Secret {
    own: String,
    /// During a rotation, what this one made is accepted too.
    other: Option<String>,
}

impl Secret {
    #[must_use]
    pub fn accepting(self, other: Option<Self>) -> Self {
        Self { other: other.map(|other| other.own), ..self }
    }

    /// Keys that are good for `purpose` alone. The first signs and seals, and all are tried to check and open.
    pub fn derive(&self, purpose: &str) -> Vec<[u8; 32]> {
        [&self.own].into_iter().chain(&self.other).map(|text| blake3::derive_key(purpose, text.as_bytes())).collect()
    }
}

impl FromStr for Secret {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.chars().count() < MIN_CHARS {
            return Err(format!("it must have at least {MIN_CHARS} characters"));
        }
        Ok(Self { own: text.to_owned(), other: None })
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}
