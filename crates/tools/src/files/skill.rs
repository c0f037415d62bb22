use remuda_proto::cards::CallCard;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{about, text};
use crate::{Access, Effect, Outcome, Tool, briefing, generic};

const SKILL_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
pub struct Skill {
    name: String,
}

impl Tool for Skill {
    const NAME: &'static str = "skill";
    const DESCRIPTION: &'static str =
        "Load the instructions of one of the workspace's skills, before a task that it covers.";
    const ACCESS: Access = Access::Reads;

    fn parameters() -> (Value, &'static [&'static str]) {
        (json!({"name": {"type": "string"}}), &["name"])
    }

    fn effect(self) -> Result<Effect, String> {
        Ok(Effect::files(move |workspace, _| {
            let skills = briefing::skills(&workspace.files);
            let Some(skill) = skills.iter().find(|skill| skill.name.eq_ignore_ascii_case(self.name.trim())) else {
                return Err(format!(
                    "there is no such skill; there are {:?}",
                    skills.iter().map(|skill| &skill.name).collect::<Vec<_>>()
                ));
            };
            let bytes = workspace.files.read(&skill.path, SKILL_BYTES).map_err(about(&self.name))?;
            Ok(Outcome::of(format!(
                "From {}; its paths start at that directory.\n\n{}",
                skill.path.display(),
                text::plain(&bytes)
            )))
        }))
    }

    fn call_card(self) -> CallCard {
        generic("Use skill", self.name)
    }
}
