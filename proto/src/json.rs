//! Reading a caller's JSON with errors that name the field, and writing JSON out of parts that are already encoded.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::Error;

/// Decodes what a caller sent. `what` names the whole in an error, such as "request".
pub fn decode<'a, T: Deserialize<'a>>(what: &str, json: &'a [u8]) -> Result<T, Error> {
    // Tracking the path costs time, so it is done only to explain a failure.
    serde_json::from_slice(json).map_err(|error| {
        let path = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_slice(json))
            .err()
            .map(|error| error.path().to_string())
            .filter(|path| !matches!(path.as_str(), "." | "?"))
            .map_or_else(String::new, |path| format!(".{path}"));
        let cause = error.to_string();
        let cause = if cause.contains("hex escape") {
            "the text holds half of a surrogate pair, which is not valid Unicode".to_owned()
        } else if error.is_data() {
            cause
        } else {
            format!("not valid JSON: {cause}")
        };
        Error::invalid(prefix(&format!("{what}{path}: {cause}"), 400))
    })
}

/// Encodes a value whose type has only string keys, which cannot fail.
pub fn encode<T: Serialize + ?Sized>(value: &T) -> Bytes {
    serde_json::to_vec(value).expect("protocol types always encode").into()
}

/// The name of a plain enum's variant, as it travels.
pub fn name<T: Serialize>(variant: &T) -> String {
    serde_json::to_value(variant).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}

/// The reverse of [`name`].
pub fn named<T: serde::de::DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    serde_json::from_value(name.into())
}

/// How deeply a value is nested.
pub fn depth(value: &serde_json::Value) -> usize {
    let inner =
        value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|fields| fields.values()));
    inner.map(|value| 1 + depth(value)).max().unwrap_or(0)
}

/// The first `chars` characters of `text`.
pub fn prefix(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}

/// Builds a JSON object without parsing the parts that are JSON already.
#[must_use]
pub struct Object(Vec<u8>);

impl Default for Object {
    fn default() -> Self {
        let mut bytes = Vec::with_capacity(192);
        bytes.push(b'{');
        Self(bytes)
    }
}

impl Object {
    /// An object whose `type` is `kind`.
    pub fn typed(kind: &'static str) -> Self {
        Self::default().field("type", kind)
    }

    pub fn field<T: Serialize + ?Sized>(self, key: &'static str, value: &T) -> Self {
        let mut this = self.raw(key, b"");
        serde_json::to_writer(&mut this.0, value).expect("protocol types always encode");
        this
    }

    pub fn raw(mut self, key: &'static str, json: &[u8]) -> Self {
        self.append(&[b"\"", key.as_bytes(), b"\":", json]);
        self
    }

    pub fn raw_list<I: IntoIterator<Item: AsRef<[u8]>>>(self, key: &'static str, items: I) -> Self {
        let mut this = self.raw(key, b"[");
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                this.0.push(b',');
            }
            this.0.extend_from_slice(item.as_ref());
        }
        this.0.push(b']');
        this
    }

    /// Adds every field of `object`, which [`encode`] or an `Object` wrote.
    pub fn merge(mut self, object: &[u8]) -> Self {
        if let [b'{', fields @ .., b'}'] = object
            && !fields.is_empty()
        {
            self.append(&[fields]);
        }
        self
    }

    pub fn finish(mut self) -> Bytes {
        self.0.push(b'}');
        self.0.into()
    }

    fn append(&mut self, parts: &[&[u8]]) {
        self.0.reserve(parts.iter().map(|part| part.len()).sum::<usize>() + 2);
        if self.0.len() > 1 {
            self.0.push(b',');
        }
        parts.iter().for_each(|part| self.0.extend_from_slice(part));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::calls::Rename;

    #[test]
    fn an_object_joins_encoded_parts() {
        let object = Object::typed("a").merge(b"{}").merge(br#"{"b":1}"#).raw_list("c", ["1", "2"]).field("d", "\0");
        assert_eq!(object.finish(), r#"{"type":"a","b":1,"c":[1,2],"d":"\u0000"}"#);
    }

    #[test]
    fn a_decoding_error_names_the_field_and_the_cause() {
        let message = |json: &str| decode::<Rename>("request", json.as_bytes()).unwrap_err().message;
        assert!(message(r#"{"sessionId":"s","title":7}"#).starts_with("request.title: invalid type"));
        assert!(message(r#"{"sessionId":"s"}"#).starts_with("request: missing field `title`"));
        assert!(message(r#"{"sessionId":"s","title":"\ud83d"}"#).contains("half of a surrogate pair"));
        assert!(message("{").contains("not valid JSON"));
    }
}
