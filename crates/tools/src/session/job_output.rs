use remuda_proto::{
    cards::{CallCard, ResultCard},
    events::ToolResult,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Access, Effect, Tool, generic};

#[derive(Deserialize)]
pub struct JobOutput {
    job_id: String,
    wait: Option<bool>,
}

impl Tool for JobOutput {
    const NAME: &'static str = "job_output";
    const DESCRIPTION: &'static str =
        "Read what a background job has printed since you last did. With wait, first wait up to 2 minutes for its end.";
    const ACCESS: Access = Access::Steers;

    fn parameters() -> (Value, &'static [&'static str]) {
        (json!({"job_id": {"type": "string"}, "wait": {"type": "boolean"}}), &["job_id"])
    }

    fn effect(self) -> Result<Effect, String> {
        Ok(Effect::ReadJob { id: self.job_id, wait: self.wait == Some(true) })
    }

    fn call_card(self) -> CallCard {
        generic("Read job output", self.job_id)
    }

    fn result_card(self, text: &str, meta: &Value) -> Option<ResultCard> {
        Some(ResultCard::Terminal { output: text.to_owned(), exit_code: None, whole: ToolResult::whole(meta) })
    }
}
