//! Scripts. A prompt of `script:` and JSON is a list of steps, one for each model call of the turn. A step is a list
//! of acts: `script:[[{"think":"Hm."},{"call":"read","args":{}}],[{"say":"Done."}]]`. Any other prompt gets the demo.

use serde::Deserialize;
use serde_json::Value;

use crate::{conversation::Conversation, demo};

pub const PREFIX: &str = "script:";

#[derive(Deserialize)]
pub struct Act {
    #[serde(flatten)]
    pub action: Action,
    /// Do it only on the first so many tries of this step.
    pub times: Option<u32>,
}

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Action {
    Think {
        think: String,
        per_second: Option<f64>,
    },
    /// With `perSecond`, word by word.
    Say {
        say: String,
        per_second: Option<f64>,
    },
    /// Says `w0 w1 w2 `. With `stamp`, each word has `@` and the time that it was due in microseconds.
    Words {
        words: u32,
        per_second: Option<f64>,
        stamp: Option<bool>,
    },
    /// `args` is sent as JSON, or as it is if it is a string.
    Call {
        call: String,
        args: Value,
    },
    /// Waits until the gate is opened.
    Gate {
        gate: String,
    },
    /// As a step's first act, answers with this HTTP status.
    Fail {
        fail: u16,
        message: Option<String>,
        retry_after: Option<u32>,
    },
    /// The whole response, written a byte at a time.
    Raw {
        raw: String,
    },
    /// Ends the response here.
    Cut {
        cut: bool,
    },
}

pub(crate) fn acts(conversation: &Conversation) -> Result<Vec<Act>, String> {
    let steps = match (conversation.errand, conversation.prompt.strip_prefix(PREFIX)) {
        (Some(answer), _) => serde_json::from_value(serde_json::json!([[{"say": answer}]])),
        // Notes about attachments may follow the script.
        (_, Some(script)) => Vec::deserialize(&mut serde_json::Deserializer::from_str(script)),
        _ => serde_json::from_value(demo::script()),
    };
    let steps: Vec<Vec<Act>> = steps.map_err(|error| format!("the script cannot be read: {error}"))?;
    let done = || vec![Act { action: Action::Say { say: "Done.".to_owned(), per_second: None }, times: None }];
    Ok(steps.into_iter().nth(if conversation.errand.is_some() { 0 } else { conversation.step }).unwrap_or_else(done))
}
