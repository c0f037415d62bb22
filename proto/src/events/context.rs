//! The `data` of the events about what the model is and what it sees: its choice, compaction, commands and forks.

use std::collections::BTreeMap;

use macro_rules_attribute::apply;

use crate::{
    Seq, SessionId,
    message::{Author, Block, Source, Usage},
    wire, wire_enum,
};

#[apply(wire!)]
#[derive(Eq)]
pub struct ModelRef {
    pub provider: String,
    pub model: String,
}

#[apply(wire!)]
pub struct ModelChosen {
    #[serde(flatten)]
    pub model: ModelRef,
    pub by: Option<Author>,
}

/// Logged before a model call when the model or its window differs from the last call's.
#[apply(wire!)]
pub struct ModelContext {
    #[serde(flatten)]
    pub model: ModelRef,
    pub context_window: u64,
}

/// A summary is being written. It ends with `compaction/end` or `compaction/failed`.
#[apply(wire!)]
pub struct CompactionRequested {
    pub cause: CompactionCause,
    pub command_id: Option<String>,
}

#[apply(wire_enum!)]
#[derive(Copy)]
pub enum CompactionCause {
    Command,
    /// The context is near the model's limit.
    Pressure,
    /// The provider refused the request as too long.
    Overflow,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompactionRef {
    pub compaction_id: String,
    /// Null between turns.
    pub turn: Option<u32>,
}

#[apply(wire!)]
pub struct CompactionSummary {
    pub compaction_id: String,
    pub summary: Vec<Block>,
    pub shadowed_range: SeqRange,
    pub shadowed_seqs: Vec<Seq>,
    pub shadowed_token_count: u64,
    #[serde(flatten)]
    pub model: ModelRef,
    pub usage: Option<Usage>,
}

#[apply(wire!)]
pub struct SeqRange {
    pub start: Seq,
    pub end: Seq,
}

#[apply(wire!)]
pub struct CommandRun {
    pub command_id: String,
    pub name: String,
    pub args: Option<String>,
    pub source: Source,
}

#[apply(wire!)]
pub struct CommandDone {
    pub command_id: String,
    #[serde(flatten)]
    pub result: CommandResult,
}

#[apply(wire!)]
pub struct CommandResult {
    /// `success` or `error`.
    pub kind: String,
    pub text: Option<String>,
}

#[apply(wire!)]
pub struct EndSeed {
    /// The events before this one were copied from the session that this was forked from.
    pub inherited: Option<bool>,
}

/// The events before this one came from a file. Their approvals, repository and checkpoints count for nothing here.
#[apply(wire!)]
#[derive(Default)]
pub struct Imported {
    pub by: Option<Author>,
    /// Where its files were.
    pub cwd: Option<String>,
    /// The id here of each subagent, by the id that those events give it.
    pub subagents: BTreeMap<String, SessionId>,
}
