//! When a person last prompted, which orders the session list.

use remuda_proto::{
    Millis,
    events::{Body, Event},
    message::Message,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Projection, View};

#[derive(Default, Serialize, Deserialize)]
pub struct Activity {
    pub last_prompt_at: Option<Millis>,
}

impl Projection for Activity {
    const KEY: &'static str = "sessionListMetadata";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        let prompted = match &event.body {
            Body::InboxSpliced(splice) => splice.inserted.iter().any(Message::is_human),
            // A log need not have inbox events.
            Body::UserMessage(_) => self.last_prompt_at.is_none(),
            _ => false,
        };
        prompted && self.last_prompt_at.replace(event.time) != Some(event.time)
    }

    fn view(&self) -> Option<View> {
        Some(View::Value(json!({"blank": self.last_prompt_at.is_none(), "lastPromptAt": self.last_prompt_at})))
    }
}
