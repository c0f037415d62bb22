//! Calls that make and steer a session.

use macro_rules_attribute::apply;

use crate::{Error, Seq, SessionId, SessionRef, events::Permission, frames::QueueEntry, limits, wire, wire_enum};

/// Unknown fields are refused, so that a misspelt `permission` cannot pass for the default.
#[apply(wire!)]
#[derive(Default)]
#[serde(deny_unknown_fields)]
pub struct Create {
    /// Only makes the call repeatable: the server makes the id.
    pub session_id: Option<String>,
    /// The name of the tenant that the caller signed in to.
    pub tenant: Option<String>,
    pub permission: Option<Permission>,
    /// Sent by dsh's clients, and ignored, as are `cwd` and `agentPreset`.
    pub workspace_id: Option<String>,
    pub cwd: Option<String>,
    pub agent_preset: Option<String>,
}

#[apply(wire!)]
pub struct Created {
    pub session_id: SessionId,
}

#[apply(wire!)]
pub struct Prompt {
    /// A repeat with the same id gets the first result and starts no second turn.
    pub request_id: String,
    pub session_id: SessionRef,
    #[serde(default)]
    pub mode: PromptMode,
    pub content: Vec<Part>,
    pub client_time_zone: Option<String>,
}

#[apply(wire_enum!)]
#[derive(Copy, Default)]
pub enum PromptMode {
    /// Gets a turn of its own, after those ahead of it.
    #[default]
    Queue,
    /// Joins the running turn at its next step.
    Steer,
}

#[apply(wire_enum!)]
#[serde(tag = "type")]
pub enum Part {
    Text { text: String },
}

impl Part {
    /// Refuses a prompt that is empty or past a limit.
    pub fn check(parts: &[Self]) -> Result<(), Error> {
        if parts.len() > limits::PROMPT_PARTS {
            return Err(Error::too_large(format!("content: at most {} parts", limits::PROMPT_PARTS)));
        }
        let texts = || parts.iter().map(|Self::Text { text }| text);
        if texts().map(String::len).sum::<usize>() > limits::PROMPT_BYTES {
            return Err(Error::too_large(format!("content: at most {} bytes of text", limits::PROMPT_BYTES)));
        }
        if texts().all(|text| text.trim().is_empty()) {
            return Err(Error::invalid("content: the prompt is empty"));
        }
        Ok(())
    }
}

#[apply(wire!)]
pub struct UpdateQueue {
    pub session_id: SessionRef,
    pub item_id: String,
    pub action: QueueAction,
}

#[apply(wire_enum!)]
#[serde(tag = "kind")]
pub enum QueueAction {
    Remove,
    Steer,
    Edit { content: Vec<Part> },
}

#[apply(wire!)]
pub struct QueueItem {
    pub session_id: SessionRef,
    pub item_id: String,
}

#[apply(wire!)]
pub struct WholeItem {
    pub item: QueueEntry,
}

#[apply(wire!)]
pub struct Cancel {
    pub session_id: SessionRef,
}

#[apply(wire!)]
pub struct Resume {
    pub session_id: SessionRef,
}

#[apply(wire!)]
pub struct Rename {
    pub session_id: SessionRef,
    pub title: String,
}

#[apply(wire!)]
pub struct Renamed {
    pub title: String,
    pub seq: Seq,
}
