use std::time::Duration;

use remuda_proto::{
    BlobId,
    cards::{CallCard, ResultCard},
};
use remuda_workspace::{
    files::relative,
    sandbox::{Command, Exit},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Access, Effect, Outcome, Tool};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Deserialize)]
pub struct Bash {
    pub command: String,
    description: Option<String>,
    #[serde(rename = "timeoutMs")]
    timeout_ms: Option<u64>,
    workdir: Option<String>,
    run_in_background: Option<bool>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    exit_code: Option<i32>,
    whole: Option<BlobId>,
}

impl Tool for Bash {
    const NAME: &'static str = "bash";
    const DESCRIPTION: &'static str = "Run a command in a fresh bash, in the workspace, with no input. Everything that it \
        starts ends with it, and each command has a network of its own: start a server and its client in one command. \
        With run_in_background it becomes a job, and you are told when that ends.";
    const ACCESS: Access = Access::Runs;

    fn parameters() -> (Value, &'static [&'static str]) {
        let properties = json!({
            "command": {"type": "string"},
            "description": {"type": "string", "description": "What it does, in a few words"},
            "timeoutMs": {"type": "integer", "description": "120000 by default"},
            "workdir": {"type": "string"},
            "run_in_background": {"type": "boolean"},
        });
        (properties, &["command"])
    }

    fn effect(self) -> Result<Effect, String> {
        relative(self.workdir.as_deref().unwrap_or_default()).map_err(|error| format!("workdir: {error}"))?;
        Ok(Effect::Command(self))
    }

    fn call_card(self) -> CallCard {
        CallCard::Terminal {
            background: self.is_background(),
            command: self.command,
            description: self.description,
            cwd: self.workdir,
        }
    }

    fn result_card(self, text: &str, meta: &Value) -> Option<ResultCard> {
        let Meta { exit_code, whole } = Meta::deserialize(meta).unwrap_or_default();
        // The card shows the code by itself.
        let output = exit_code.and_then(|code| text.strip_suffix(&note(&Exit::Code(code)))).unwrap_or(text).to_owned();
        Some(ResultCard::Terminal { output, exit_code, whole })
    }
}

fn note(exit: &Exit) -> String {
    format!("\n[{exit}]")
}

impl Bash {
    pub fn is_background(&self) -> bool {
        self.run_in_background == Some(true)
    }

    /// No command runs longer than `longest`, which is also what a job gets unless it asks for less.
    pub fn to_command(&self, longest: Duration) -> Command {
        let usual = if self.is_background() { longest } else { DEFAULT_TIMEOUT };
        let timeout = self.timeout_ms.filter(|millis| *millis > 0).map_or(usual, Duration::from_millis).min(longest);
        Command {
            workdir: relative(self.workdir.as_deref().unwrap_or_default()).unwrap_or_default(),
            ..Command::new(&self.command, timeout)
        }
    }
}

/// A command that exits with any code has worked, as far as the tool is concerned.
pub fn outcome(mut printed: String, exit: &Exit, whole: Option<BlobId>) -> Outcome {
    let (exit_code, error) = match exit {
        Exit::Code(code) => (Some(*code), None),
        Exit::Stopped => (None, Some("CANCELLED")),
        Exit::Limit(_) => (None, Some("LIMIT_EXCEEDED")),
        Exit::NotStarted(_) => return Outcome::failed("SANDBOX_UNAVAILABLE", format!("The command was {exit}")),
    };
    if exit_code != Some(0) || printed.is_empty() {
        printed += &note(exit);
    }
    Outcome { error, ..Outcome::of(printed) }.with(&Meta { exit_code, whole })
}
