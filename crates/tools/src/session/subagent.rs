use remuda_proto::{
    cards::{CallCard, ResultCard},
    json,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Access, Effect, Tool, generic};

#[derive(Deserialize)]
pub struct Subagent {
    description: String,
    prompt: String,
}

impl Tool for Subagent {
    const NAME: &'static str = "subagent";
    const DESCRIPTION: &'static str = "Give a task to another agent and wait for its report. It shares your files and sees \
        nothing of this conversation. Several calls in one reply run at once.";
    const ACCESS: Access = Access::Reads;

    fn parameters() -> (Value, &'static [&'static str]) {
        let properties = json!({
            "description": {"type": "string", "description": "The task in a few words"},
            "prompt": {"type": "string", "description": "The whole task"},
        });
        (properties, &["description", "prompt"])
    }

    fn effect(self) -> Result<Effect, String> {
        if self.prompt.trim().is_empty() || self.description.trim().is_empty() {
            return Err("description and prompt must not be empty".to_owned());
        }
        Ok(Effect::Subagent { label: json::prefix(self.description.trim(), 100).to_owned(), prompt: self.prompt })
    }

    fn call_card(self) -> CallCard {
        generic("Subagent", self.description)
    }

    fn result_card(self, text: &str, meta: &Value) -> Option<ResultCard> {
        Some(ResultCard::Generic { text: text.to_owned(), session_id: meta["sessionId"].as_str().map(str::to_owned) })
    }
}
