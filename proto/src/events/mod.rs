//! The log: a header and its events, in the format of dsh 0.2 (format 4).

mod context;
mod turns;
mod work;

pub use context::*;
use macro_rules_attribute::apply;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, value::RawValue};
use ts_rs::TS;
pub use turns::*;
pub use work::*;

use crate::{Millis, Seq, message::Message, wire, wire_enum};

pub const FORMAT_VERSION: u32 = 4;

#[apply(wire!)]
pub struct Header {
    pub version: u32,
    pub id: String,
    pub created_at: Millis,
    pub cwd: Option<String>,
    pub is_seeded: bool,
    pub delegation_depth: u32,
    pub parent_session: Option<String>,
    pub origin: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, TS, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "SessionEvent")]
pub struct Event {
    pub seq: Seq,
    pub time: Millis,
    #[serde(flatten)]
    pub body: Body,
    /// Set on the events that the model sees.
    pub surface_op: Option<SurfaceOp>,
    pub source_event_seqs: Option<Vec<Seq>>,
    /// Set on the types that a reader may skip if it does not know them.
    pub ignorable: Option<bool>,
}

#[apply(wire_enum!)]
#[derive(Copy)]
pub enum SurfaceOp {
    Append,
    #[serde(untagged)]
    Replace(Replacement),
}

#[apply(wire_enum!)]
#[derive(Copy)]
#[serde(tag = "op")]
pub enum Replacement {
    /// Takes the place of the surface's events from `startSeq` through `endSeq`.
    Replace { start_seq: Seq, end_seq: Seq },
}

macro_rules! bodies {
    (dsh { $($name:literal => $variant:ident($data:ty),)* } own { $($own_name:literal => $own:ident($own_data:ty),)* }) => {
        #[derive(Debug, Clone, PartialEq, Serialize, TS, JsonSchema)]
        #[serde(tag = "type", content = "data")]
        #[ts(rename = "EventBody")]
        pub enum Body {
            $(#[serde(rename = $name)] $variant($data),)*
            $(#[serde(rename = $own_name)] $own($own_data),)*
            /// A type that this version does not know, or an imported event in a shape that it does not.
            #[serde(untagged)]
            #[ts(skip)]
            #[schemars(skip)]
            Unknown { r#type: String, data: Value },
        }

        impl Body {
            pub fn name(&self) -> &str {
                match self {
                    $(Self::$variant(_) => $name,)*
                    $(Self::$own(_) => $own_name,)*
                    Self::Unknown { r#type, .. } => r#type,
                }
            }

            fn is_known_to_dsh(&self) -> bool {
                matches!(self, $(Self::$variant(_))|*)
            }

            fn parse(name: String, data: &str) -> serde_json::Result<Self> {
                let known = match name.as_str() {
                    $($name => serde_json::from_str(data).ok().map(Self::$variant),)*
                    $($own_name => serde_json::from_str(data).ok().map(Self::$own),)*
                    _ => None,
                };
                known.map_or_else(|| Ok(Self::Unknown { r#type: name, data: serde_json::from_str(data)? }), Ok)
            }
        }
    };
}

bodies! {
    dsh {
        "permission/preset" => PermissionPreset(PermissionPreset),
        "sandbox/mode" => SandboxMode(SandboxMode),
        "approval/policy" => ApprovalPolicy(ApprovalPolicy),
        "agent/inbox/spliced" => InboxSpliced(Splice),
        "turn/start" => TurnStart(TurnRef),
        "turn/end" => TurnEnd(TurnEnd),
        "step/start" => StepStart(StepRef),
        "step/end" => StepEnd(StepRef),
        "system/message" => SystemMessage(SystemMessage),
        "user/message" => UserMessage(Message),
        "assistant/message" => AssistantMessage(AssistantMessage),
        "assistant/attempt" => AssistantAttempt(AssistantAttempt),
        "tool/call" => ToolCall(ToolCall),
        "tool/result" => ToolResult(ToolResult),
        "session/title" => Title(Title),
        "session/end-seed" => EndSeed(EndSeed),
        "approval/asked" => ApprovalAsked(ApprovalAsked),
        "approval/decided" => ApprovalDecided(ApprovalDecided),
        "job/registered" => JobRegistered(Job),
        "job/settled" => JobSettled(JobSettled),
        "todo/write" => TodoWrite(TodoWrite),
        "subagent/catalog" => SubagentCatalog(SubagentCatalog),
        "subagent/descriptor" => SubagentDescriptor(SubagentDescriptor),
        "workspace/changes" => WorkspaceChanges(WorkspaceChanges),
        "command/run" => CommandRun(CommandRun),
        "command/done" => CommandDone(CommandDone),
        "compaction/start" => CompactionStart(CompactionRef),
        "compaction/summary" => CompactionSummary(CompactionSummary),
        "compaction/end" => CompactionEnd(CompactionRef),
    }
    own {
        "queue/paused" => QueuePaused(Actor),
        "queue/resumed" => QueueResumed(Actor),
        "model/retry" => ModelRetry(ModelRetry),
        "model/chosen" => ModelChosen(ModelChosen),
        "model/context" => ModelContext(ModelContext),
        "turn/recovered" => TurnRecovered(TurnRef),
        "turn/cancelled" => TurnCancelled(Actor),
        "tool/started" => ToolStarted(ToolStarted),
        "question/asked" => QuestionAsked(QuestionAsked),
        "question/answered" => QuestionAnswered(QuestionAnswered),
        "job/stopping" => JobStopping(JobStopping),
        "workspace/requested" => WorkspaceRequested(Repository),
        "workspace/cloned" => WorkspaceCloned(WorkspaceCloned),
        "workspace/clone-failed" => WorkspaceCloneFailed(Notice),
        "workspace/saved" => WorkspaceSaved(WorkspaceSaved),
        "workspace/waiting" => WorkspaceWaiting(Notice),
        "compaction/requested" => CompactionRequested(CompactionRequested),
        "compaction/failed" => CompactionFailed(Notice),
        "session/imported" => Imported(Imported),
    }
}

impl Body {
    /// The message that this event carries.
    pub fn message(&self) -> Option<&Message> {
        match self {
            Self::UserMessage(message)
            | Self::SystemMessage(SystemMessage { message, .. })
            | Self::AssistantMessage(AssistantMessage { message, .. })
            | Self::ToolResult(ToolResult { message, .. }) => Some(message),
            _ => None,
        }
    }

    /// The live attempt that this event is the outcome of.
    pub fn attempt_id(&self) -> Option<&str> {
        match self {
            Self::AssistantMessage(AssistantMessage { attempt_id, .. })
            | Self::AssistantAttempt(AssistantAttempt { attempt_id, .. }) => attempt_id.as_deref(),
            _ => None,
        }
    }
}

impl Event {
    /// An event whose message, if it has one, is appended to the surface.
    pub fn new(seq: Seq, time: Millis, body: Body) -> Self {
        let surface_op = body.message().map(|_| SurfaceOp::Append);
        let ignorable = (!body.is_known_to_dsh()).then_some(true);
        Self { seq, time, body, surface_op, source_event_seqs: None, ignorable }
    }

    pub fn decode(json: &[u8]) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Raw<'a> {
            r#type: String,
            seq: Seq,
            time: Millis,
            #[serde(borrow)]
            data: &'a RawValue,
            surface_op: Option<SurfaceOp>,
            source_event_seqs: Option<Vec<Seq>>,
            ignorable: Option<bool>,
        }
        let Raw { r#type, seq, time, data, surface_op, source_event_seqs, ignorable } = serde_json::from_slice(json)?;
        Ok(Self { seq, time, body: Body::parse(r#type, data.get())?, surface_op, source_event_seqs, ignorable })
    }
}

/// For an event inside a frame, where serde has buffered it and cannot lend the raw text.
impl<'de> Deserialize<'de> for Event {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::decode(&crate::json::encode(&Value::deserialize(deserializer)?)).map_err(serde::de::Error::custom)
    }
}

/// What is worth finding an event by. It is stored beside the body, so that a page is cut without reading any.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Landmark {
    Other = 0,
    Message = 1,
    TurnStart = 2,
    TurnEnd = 3,
    Tool = 4,
    Saved = 5,
    Changes = 6,
    Imported = 7,
}

impl Landmark {
    pub fn of(event: &Event) -> Self {
        match event.body {
            Body::UserMessage(_) | Body::AssistantMessage(_) => Self::Message,
            Body::TurnStart(_) => Self::TurnStart,
            Body::TurnEnd(_) => Self::TurnEnd,
            Body::ToolCall(_) | Body::ToolResult(_) => Self::Tool,
            Body::WorkspaceSaved(_) => Self::Saved,
            Body::WorkspaceChanges(_) => Self::Changes,
            Body::Imported(_) => Self::Imported,
            _ => Self::Other,
        }
    }

    pub fn from_stored(code: i16) -> Self {
        let all =
            [Self::Message, Self::TurnStart, Self::TurnEnd, Self::Tool, Self::Saved, Self::Changes, Self::Imported];
        all.into_iter().find(|mark| *mark as i16 == code).unwrap_or(Self::Other)
    }
}
