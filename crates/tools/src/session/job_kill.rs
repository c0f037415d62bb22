use remuda_proto::cards::CallCard;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Access, Effect, Tool, generic};

#[derive(Deserialize)]
pub struct JobKill {
    job_id: String,
}

impl Tool for JobKill {
    const NAME: &'static str = "job_kill";
    const DESCRIPTION: &'static str = "Stop a background job and all its processes.";
    const ACCESS: Access = Access::Steers;

    fn parameters() -> (Value, &'static [&'static str]) {
        (json!({"job_id": {"type": "string"}}), &["job_id"])
    }

    fn effect(self) -> Result<Effect, String> {
        Ok(Effect::KillJob { id: self.job_id })
    }

    fn call_card(self) -> CallCard {
        generic("Stop job", self.job_id)
    }
}
