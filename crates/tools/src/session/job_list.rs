use remuda_proto::cards::CallCard;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Access, Effect, Tool, generic};

#[derive(Deserialize)]
pub struct JobList {}

impl Tool for JobList {
    const NAME: &'static str = "job_list";
    const DESCRIPTION: &'static str = "List your background jobs.";
    const ACCESS: Access = Access::Steers;

    fn parameters() -> (Value, &'static [&'static str]) {
        (json!({}), &[])
    }

    fn effect(self) -> Result<Effect, String> {
        Ok(Effect::ListJobs)
    }

    fn call_card(self) -> CallCard {
        generic("List jobs", None)
    }
}
