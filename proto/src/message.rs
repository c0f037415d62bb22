//! Messages: what people, the model and tools say.

use macro_rules_attribute::apply;
use serde_json::Value;
use uuid::Uuid;

use crate::{BlobId, wire, wire_enum};

#[apply(wire!)]
pub struct Message {
    pub id: String,
    pub role: Role,
    pub content: Vec<Block>,
    pub source: Source,
    pub tool_call_id: Option<String>,
    pub is_error: Option<bool>,
}

impl Message {
    pub fn new(role: Role, content: Vec<Block>, source: Source) -> Self {
        Self { id: Uuid::new_v4().to_string(), role, content, source, tool_call_id: None, is_error: None }
    }

    /// Whether a person wrote it, unlike context that the host injects.
    pub fn is_human(&self) -> bool {
        self.source.kind == Source::USER
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.content.iter().filter_map(|block| match block {
            Block::Text { text } => Some(text.as_str()),
            _ => None,
        })
    }

    /// All text blocks, as paragraphs.
    pub fn text(&self) -> String {
        self.texts().collect::<Vec<_>>().join("\n\n")
    }

    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolUse> {
        self.content.iter().filter_map(|block| match block {
            Block::ToolCall(call) => Some(call),
            _ => None,
        })
    }
}

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
}

#[apply(wire_enum!)]
#[serde(tag = "type")]
pub enum Block {
    Text {
        text: String,
    },
    Reasoning {
        text: String,
    },
    ToolCall(ToolUse),
    Image {
        attachment: Attachment,
    },
    File {
        attachment: Attachment,
    },
    /// A kind of block that this version does not know. It is kept, and the model does not see it.
    #[serde(untagged)]
    #[ts(skip)]
    #[schemars(skip)]
    Unknown(Value),
}

impl Block {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }
}

#[apply(wire!)]
pub struct Attachment {
    pub attachment_id: BlobId,
    pub name: Option<String>,
    pub media_type: Option<String>,
    pub bytes: Option<u64>,
    pub width: Option<u32>,
    pub height: Option<u32>,
}

#[apply(wire!)]
pub struct ToolUse {
    pub id: String,
    pub name: String,
    /// Exactly what the model wrote, which need not be valid JSON.
    pub arguments: String,
}

/// Where a message came from. `kind` is open: `user`, `model`, `tool`, `system-prompt`, or a kind of injected context.
#[apply(wire!)]
#[derive(Default)]
pub struct Source {
    pub kind: String,
    /// The `requestId` of the prompt.
    pub rpc_id: Option<String>,
    pub client_time_zone: Option<String>,
    pub author: Option<Author>,
    pub provider: Option<String>,
    pub model: Option<String>,
    pub replay: Option<Replay>,
    pub call_id: Option<String>,
    /// One line that stands for injected context.
    pub summary: Option<String>,
    /// Other sessions that a prompt refers to.
    pub references: Option<Vec<Reference>>,
    pub compaction_id: Option<String>,
    /// Tells whether instructions from the workspace have changed since they were injected.
    pub digest: Option<String>,
}

impl Source {
    pub const USER: &str = "user";

    pub fn of(kind: &str) -> Self {
        Self { kind: kind.to_owned(), ..Self::default() }
    }
}

#[apply(wire!)]
pub struct Reference {
    pub session_id: String,
    pub title: Option<String>,
    /// That session's text when the prompt was sent. It moves to a message of its own when the prompt is claimed.
    pub transcript: Option<String>,
}

#[apply(wire!)]
#[derive(Eq)]
pub struct Author {
    pub id: String,
    pub name: String,
    /// Empty if the identity provider has verified none.
    pub email: String,
}

impl Author {
    /// How the audit log names the person.
    pub fn label(&self) -> String {
        if self.email.is_empty() { format!("{} ({})", self.name, self.id) } else { self.email.clone() }
    }
}

/// What a provider needs to be given back with a reply that it wrote.
#[apply(wire_enum!)]
#[serde(tag = "api")]
pub enum Replay {
    /// The field in which the reasoning came.
    Openai { field: String },
    /// The signed reasoning blocks.
    Anthropic { seals: Vec<Seal> },
}

#[apply(wire!)]
pub struct Seal {
    /// The reasoning block's position in the message.
    pub block: usize,
    pub signature: String,
    /// Whether `signature` is the whole of a block that the provider withheld.
    pub redacted: bool,
}

#[apply(wire!)]
#[derive(Copy, Default)]
pub struct Usage {
    /// Without the tokens that a cache served or took.
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: Option<u64>,
    pub cache_write_tokens: Option<u64>,
}

impl Usage {
    /// The size of the context once this reply is part of it.
    pub fn total(&self) -> u64 {
        [Some(self.input_tokens), Some(self.output_tokens), self.cache_read_tokens, self.cache_write_tokens]
            .into_iter()
            .flatten()
            .fold(0, u64::saturating_add)
    }
}

/// Why a model call or a turn failed. `code` is open; the constants are the ones that the host acts on.
#[apply(wire!)]
pub struct Failure {
    pub code: String,
    pub message: String,
    pub status: Option<u16>,
}

impl Failure {
    pub const AUTH: &str = "AUTH";
    pub const CONTEXT_OVERFLOW: &str = "CONTEXT_WINDOW_EXCEEDED";

    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), status: None }
    }
}
