use std::collections::HashSet;

use remuda_proto::{cards::CallCard, events::Question, json, limits::KIB};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Access, Effect, Tool, generic};

const QUESTIONS_BYTES: usize = 32 * KIB;

#[derive(Deserialize)]
pub struct AskUserQuestion {
    questions: Vec<Question>,
}

impl Tool for AskUserQuestion {
    const NAME: &'static str = "ask_user_question";
    const DESCRIPTION: &'static str = "Ask the people in this session to decide something that you cannot find out, and wait. \
        They can always answer in their own words.";
    const ACCESS: Access = Access::Steers;

    fn parameters() -> (Value, &'static [&'static str]) {
        let text = json!({"type": "string"});
        let option =
            json!({"type": "object", "properties": {"label": text, "description": text}, "required": ["label"]});
        let options = json!({"type": "array", "items": option});
        let fields = json!({"id": text, "question": text, "header": text, "options": options, "multiSelect": {"type": "boolean"}});
        let question = json!({"type": "object", "properties": fields, "required": ["id", "question"]});
        (json!({"questions": {"type": "array", "items": question}}), &["questions"])
    }

    fn effect(self) -> Result<Effect, String> {
        let ids: HashSet<_> = self.questions.iter().map(|question| &question.id).collect();
        if ids.is_empty() || ids.len() < self.questions.len() || json::encode(&self.questions).len() > QUESTIONS_BYTES {
            return Err(format!(
                "ask at least one question, each with an id of its own, in at most {QUESTIONS_BYTES} bytes"
            ));
        }
        Ok(Effect::Ask(self.questions))
    }

    fn call_card(self) -> CallCard {
        generic("Ask", self.questions.into_iter().next().map(|first| first.question))
    }
}
