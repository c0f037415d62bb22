//! Strings from a provider, which may hold half of a surrogate pair.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Deserializer, de::Visitor};

/// A JSON string as WTF-8. serde_json refuses a lone surrogate in a `str`, and passes it as bytes.
#[derive(Default)]
pub struct Text<'a>(Cow<'a, [u8]>);

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl<'de> Visitor<'de> for Bytes {
            type Value = Text<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Text<'de>, E> {
                Ok(Text(bytes.into()))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text<'de>, E> {
                Ok(Text(bytes.to_vec().into()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

impl Text<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Valid text. A pair that is split between two deltas is joined through `held`; any other half becomes U+FFFD.
    pub fn mend(&self, held: &mut Option<u16>) -> Cow<'_, str> {
        if held.is_none()
            && let Ok(text) = str::from_utf8(&self.0)
        {
            return text.into();
        }
        let mut units: Vec<u16> = held.take().into_iter().collect();
        let mut rest = &self.0[..];
        while let Some(valid) = rest.utf8_chunks().next().map(|chunk| chunk.valid()) {
            units.extend(valid.encode_utf16());
            let [_, middle, last, after @ ..] = &rest[valid.len()..] else { break };
            units.push(0xD000 | u16::from(middle & 0x3F) << 6 | u16::from(last & 0x3F));
            rest = after;
        }
        *held = units.pop_if(|unit| (0xD800..0xDC00).contains(unit));
        String::from_utf16_lossy(&units).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn join(deltas: &[&str]) -> String {
        let mut held = None;
        deltas.iter().map(|json| serde_json::from_str::<Text>(json).unwrap().mend(&mut held).into_owned()).collect()
    }

    #[test]
    fn a_pair_split_between_deltas_is_joined() {
        assert_eq!(join(&[r#""a\ud83d""#, r#""\ude00b""#]), "a😀b");
    }

    #[test]
    fn a_lone_half_becomes_one_replacement_character() {
        assert_eq!(join(&[r#""é\ude00\u0000""#, r#""\ud83d""#, r#""x""#]), "é\u{fffd}\0\u{fffd}x");
    }
}
