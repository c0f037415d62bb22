//! The session's title.

use remuda_proto::{
    events::{Body, Event, TitleSource},
    json,
};
use serde::{Deserialize, Serialize};

use super::{Projection, View};

const FALLBACK_CHARS: usize = 60;

#[derive(Default, Serialize, Deserialize)]
pub struct Title {
    pub text: Option<String>,
    /// A person or a model wrote it, so it is not to be replaced by a generated one.
    pub chosen: bool,
}

/// A title made of a text's first words, on one line.
pub fn from_text(text: &str) -> Option<String> {
    let words: Vec<_> = json::prefix(text.trim_start(), 4 * FALLBACK_CHARS).split_whitespace().collect();
    let line = words.join(" ");
    match json::prefix(&line, FALLBACK_CHARS) {
        "" => None,
        start if start.len() < line.len() => Some(format!("{}…", start.trim_end())),
        _ => Some(line),
    }
}

impl Projection for Title {
    const KEY: &'static str = "title";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        let Body::Title(set) = &event.body else { return false };
        self.chosen = set.source != TitleSource::Fallback;
        self.text.replace(set.title.clone()).as_ref() != Some(&set.title)
    }

    fn view(&self) -> Option<View> {
        View::of(&self.text)
    }
}
