//! A model's reply while it streams, and the packed form in which it is logged.

use macro_rules_attribute::apply;

use crate::{
    Millis,
    message::{Block, Failure, Usage},
    wire, wire_enum,
};

/// `index` is the position of a block in the message.
#[apply(wire_enum!)]
#[serde(tag = "type")]
pub enum Chunk {
    BlockStart { index: usize, block_type: BlockType },
    TextDelta { index: usize, text: String },
    ReasoningDelta { index: usize, text: String },
    ToolCallDelta { index: usize, id: String, name: Option<String>, arguments_delta: String },
    BlockEnd { index: usize, block: Block },
    Usage { usage: Usage },
    Finish { reason: FinishReason },
}

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum BlockType {
    Text,
    Reasoning,
    ToolCall,
}

#[apply(wire_enum!)]
#[serde(tag = "kind")]
pub enum FinishReason {
    Stop,
    ToolCalls,
    MaxTokens,
    #[serde(alias = "aborted")]
    Error {
        failure: Failure,
    },
}

/// One chunk, or a run of deltas to the same block. `dt` holds the gaps between neighbours, so it is one shorter.
#[apply(wire_enum!)]
#[serde(tag = "type")]
pub enum Packed {
    Chunk { time: Millis, chunk: Chunk },
    TextChunks(TextRun),
    ReasoningChunks(TextRun),
    ToolCallChunks { time0: Millis, index: usize, dt: Vec<Millis>, id: String, name: Option<String>, args: Vec<String> },
}

#[apply(wire!)]
pub struct TextRun {
    pub time0: Millis,
    pub index: usize,
    pub dt: Vec<Millis>,
    pub texts: Vec<String>,
}

/// What a provider adapter hands the host. A block begins when `index` is one past the last.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Delta<'a> {
    Text { index: usize, text: &'a str },
    Reasoning { index: usize, text: &'a str },
    ToolCall { index: usize, id: &'a str, name: &'a str },
    Arguments { index: usize, text: &'a str },
}
