//! Calls that make and steer a session.

use macro_rules_attribute::apply;

use crate::{
    Error, Seq, SessionId, SessionRef,
    events::{ModelRef, Permission, Repository},
    frames::QueueEntry,
    limits, wire, wire_enum,
};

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
    /// Without it, the workspace is empty.
    pub workspace: Option<Repository>,
    pub model: Option<ModelRef>,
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
    Text {
        text: String,
    },
    /// PNG, JPEG, GIF or WebP, in base64. A large one is scaled down.
    Image {
        media_type: Option<String>,
        data: String,
        name: Option<String>,
    },
    /// From `POST /api/session/uploadFileBinary`.
    File {
        receipt_id: String,
    },
    /// Shows the agent another session's conversation. The author must be able to see it.
    Session {
        session_id: SessionRef,
    },
}

impl Part {
    /// Refuses a prompt that is empty or past a limit.
    pub fn check(parts: &[Self]) -> Result<(), Error> {
        let count = |holds: fn(&Self) -> bool| parts.iter().filter(|part| holds(part)).count();
        let text_bytes = parts.iter().map(|part| if let Self::Text { text } = part { text.len() } else { 0 }).sum();
        for (amount, limit, what) in [
            (parts.len(), limits::PROMPT_PARTS, "parts"),
            (text_bytes, limits::PROMPT_BYTES, "bytes of text"),
            (count(|part| matches!(part, Self::Image { .. })), limits::PROMPT_IMAGES, "images"),
            (count(|part| matches!(part, Self::Session { .. })), limits::PROMPT_REFERENCES, "sessions"),
        ] {
            if amount > limit {
                return Err(Error::too_large(format!("content: at most {limit} {what}")));
            }
        }
        let says_something = |part: &Self| match part {
            Self::Text { text } => !text.trim().is_empty(),
            Self::Image { .. } | Self::File { .. } => true,
            Self::Session { .. } => false,
        };
        parts.iter().any(says_something).then_some(()).ok_or_else(|| Error::invalid("content: the prompt is empty"))
    }
}

/// `session/prompt` for a subagent, as dsh spells it.
#[apply(wire!)]
pub struct PromptSubagent {
    pub request_id: String,
    pub child_session_id: SessionRef,
    #[serde(default)]
    pub delivery: PromptMode,
    pub content: Vec<Part>,
}

#[apply(wire!)]
pub struct Delivered {
    pub message_id: String,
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
    /// Replaces the text. Attachments and references stay.
    Edit {
        content: Vec<Part>,
    },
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

/// Appends a plugin's or an integration's own event. It is ignorable, and the model never sees it.
#[apply(wire!)]
pub struct Emit {
    pub session_id: SessionRef,
    /// Starts with `x-`, such as `x-review/progress`.
    pub r#type: String,
    #[ts(type = "Record<string, unknown>")]
    pub data: serde_json::Map<String, serde_json::Value>,
}

#[apply(wire!)]
pub struct Emitted {
    pub seq: Seq,
}
