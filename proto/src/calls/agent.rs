//! Calls that answer the agent, or change what it may do and which model it uses.

use macro_rules_attribute::apply;

use crate::{
    SessionRef,
    events::{ApprovalOutcome, CommandResult, ModelRef, Permission},
    wire,
};

/// The first decision wins.
#[apply(wire!)]
pub struct Approve {
    pub session_id: SessionRef,
    pub approval_id: String,
    pub outcome: ApprovalOutcome,
}

#[apply(wire!)]
pub struct Answer {
    pub session_id: SessionRef,
    pub question_id: String,
    pub answers: Vec<Reply>,
}

#[apply(wire!)]
pub struct Reply {
    /// The id of one of the questions.
    pub id: String,
    /// The labels of the chosen options.
    #[serde(default)]
    pub selected: Vec<String>,
    pub custom: Option<String>,
}

/// Holds from the next tool call on, for the session's subagents too.
#[apply(wire!)]
pub struct SetPermission {
    pub session_id: SessionRef,
    pub permission: Permission,
}

#[apply(wire!)]
#[derive(Default)]
pub struct GetModelCatalog {}

#[apply(wire!)]
pub struct ModelCatalog {
    pub default: ModelRef,
    pub routable_providers: Vec<String>,
    pub groups: Vec<ModelGroup>,
    pub failures: Vec<String>,
}

#[apply(wire!)]
pub struct ModelGroup {
    pub id: String,
    pub name: String,
    pub models: Vec<ModelInfo>,
}

#[apply(wire!)]
pub struct ModelInfo {
    pub id: String,
    pub name: String,
    pub context_window: u64,
}

/// Holds from the next model call on.
#[apply(wire!)]
pub struct SelectModel {
    pub session_id: SessionRef,
    #[serde(flatten)]
    pub model: ModelRef,
}

#[apply(wire!)]
pub struct Selected {
    pub selected: ModelRef,
}

#[apply(wire!)]
pub struct ListCommands {
    /// The session's id.
    pub agent_id: SessionRef,
}

#[apply(wire!)]
pub struct CommandInfo {
    pub definition_id: String,
    pub name: String,
    pub description: String,
    pub input: Option<CommandInput>,
}

#[apply(wire!)]
pub struct CommandInput {
    pub hint: String,
}

#[apply(wire!)]
pub struct ExecuteCommand {
    /// The session's id.
    pub agent_id: SessionRef,
    /// Such as `/compact`.
    pub line: String,
}

/// A command that takes time logs its real result later, in `command/done`.
#[apply(wire!)]
pub struct CommandStarted {
    pub command_id: String,
    pub result: CommandResult,
}

#[apply(wire!)]
pub struct KillJob {
    pub session_id: SessionRef,
    pub job_id: String,
}
