//! The `data` of the events that make up turns and the queue.

use macro_rules_attribute::apply;
use serde_json::Value;

use crate::{
    Millis, Seq,
    message::{Author, Failure, Message, Usage},
    stream::Packed,
    wire, wire_enum,
};

/// From the tightest to the loosest.
#[apply(wire_enum!)]
#[derive(Copy, Eq, Default, PartialOrd, Ord)]
pub enum Permission {
    ReadOnly,
    /// Every command and write needs an approval.
    Ask,
    /// The sandbox is the limit.
    #[default]
    #[serde(alias = "danger-full-access")]
    WorkspaceWrite,
}

#[apply(wire!)]
pub struct PermissionPreset {
    pub preset: Permission,
    pub by: Option<Author>,
}

#[apply(wire!)]
pub struct SandboxMode {
    pub mode: Permission,
}

#[apply(wire!)]
pub struct ApprovalPolicy {
    pub policy: String,
}

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum InboxList {
    /// Gives up one message per turn.
    NextTurn,
    /// Is emptied at the next step boundary.
    NextStep,
}

#[apply(wire!)]
pub struct Splice {
    pub target: InboxList,
    pub start: usize,
    pub removed_count: Option<usize>,
    pub inserted: Vec<Message>,
    /// `canceled` when a person took the removed messages out, and absent when the agent claimed them.
    pub outcome: Option<String>,
    pub by: Option<Author>,
}

/// Who did it, if a person did.
#[apply(wire!)]
pub struct Actor {
    pub by: Option<Author>,
}

#[apply(wire!)]
#[derive(Copy)]
pub struct TurnRef {
    pub turn: u32,
}

/// A step is one model call with the tools that it asks for. Turns and steps count from 1.
#[apply(wire!)]
#[derive(Copy, Eq)]
pub struct StepRef {
    pub turn: u32,
    pub step: u32,
}

#[apply(wire!)]
pub struct TurnEnd {
    pub turn: u32,
    pub reason: EndReason,
}

#[apply(wire_enum!)]
#[serde(tag = "kind")]
pub enum EndReason {
    Completed,
    /// The reply reached the model's output limit.
    MaxTokens,
    Aborted {
        reason: AbortCause,
    },
    Error {
        error: Failure,
    },
    Interrupted,
    #[serde(other)]
    Unknown,
}

#[apply(wire!)]
pub struct AbortCause {
    pub kind: String,
}

#[apply(wire!)]
pub struct SystemMessage {
    pub turn: u32,
    pub step: u32,
    pub message: Message,
}

#[apply(wire!)]
pub struct AssistantMessage {
    pub turn: u32,
    pub step: u32,
    pub message: Message,
    pub usage: Option<Usage>,
    pub stream: Vec<Packed>,
    /// A cancel cut the reply short.
    pub interrupted: Option<bool>,
    pub attempt_id: Option<String>,
}

/// A model call that gave no message: it failed, or was cancelled before it said anything.
#[apply(wire!)]
pub struct AssistantAttempt {
    pub turn: u32,
    pub step: u32,
    pub stream: Vec<Packed>,
    pub attempt_id: Option<String>,
}

/// The step's model call will be made again, `delayMs` after this event's time.
#[apply(wire!)]
pub struct ModelRetry {
    pub turn: u32,
    pub step: u32,
    /// Counts from 1.
    pub retry: u32,
    pub max_retries: u32,
    pub delay_ms: Millis,
    pub failure: Failure,
}

#[apply(wire!)]
pub struct ToolCall {
    pub turn: u32,
    pub step: u32,
    pub call_id: String,
    pub name: String,
    pub arguments: String,
}

#[apply(wire!)]
pub struct ToolResult {
    pub turn: u32,
    pub step: u32,
    pub message: Message,
    /// What the tool's presenter needs beyond the text.
    #[ts(type = "unknown", optional)]
    pub meta: Option<Value>,
    pub error: Option<ToolError>,
}

impl ToolResult {
    /// The key in `meta` of the blob that holds a text that was cut.
    pub const WHOLE: &str = "whole";

    pub fn whole(meta: &Value) -> Option<crate::BlobId> {
        Some(crate::BlobId(meta[Self::WHOLE].as_str()?.to_owned()))
    }
}

#[apply(wire!)]
pub struct ToolError {
    pub name: Option<String>,
    pub code: String,
}

impl ToolError {
    /// dsh wants a name beside the code.
    pub fn new(code: &str) -> Self {
        Self { name: Some("ToolError".to_owned()), code: code.to_owned() }
    }
}

#[apply(wire!)]
pub struct Title {
    pub title: String,
    /// The prompts that it was made from. Empty exactly when a person chose it.
    pub message_seqs: Vec<Seq>,
    pub source: TitleSource,
}

#[apply(wire_enum!)]
#[serde(tag = "kind")]
pub enum TitleSource {
    /// The start of the first prompt.
    Fallback,
    Provider {
        provider: String,
    },
    User {
        author: Option<Author>,
    },
}
