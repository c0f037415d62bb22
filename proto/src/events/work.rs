//! The `data` of the events about tools' work: approvals, questions, jobs, subagents and files.

use macro_rules_attribute::apply;

use crate::{BlobId, CheckpointId, Millis, UserId, message::Author, wire, wire_enum};

/// Committed after any approval and just before the tool runs. Started with no result means an unknown outcome.
#[apply(wire!)]
pub struct ToolStarted {
    pub turn: u32,
    pub step: u32,
    pub call_id: String,
    /// The subagent that the call starts.
    pub child_id: Option<String>,
}

#[apply(wire!)]
pub struct ApprovalAsked {
    pub id: String,
    pub tool_name: String,
    pub call_id: String,
    pub reason: Option<String>,
    /// Absent when it is the call itself that needs approval.
    pub subject: Option<ApprovalSubject>,
}

#[apply(wire_enum!)]
#[serde(tag = "kind")]
pub enum ApprovalSubject {
    /// Once allowed, it stays so for the session. It has a port unless that is 80 or 443.
    Host { host: String },
    /// One push. Only the person whose stored credential it would use can allow it.
    Push { url: String, refs: Vec<String>, credential_of: Option<UserId> },
}

#[apply(wire!)]
pub struct ApprovalDecided {
    pub id: String,
    pub outcome: ApprovalOutcome,
    pub by: Option<Author>,
}

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum ApprovalOutcome {
    AllowedOnce,
    Rejected,
    /// Nobody answered before it stopped mattering.
    #[serde(alias = "unavailable")]
    Cancelled,
}

#[apply(wire!)]
pub struct QuestionAsked {
    pub id: String,
    pub call_id: String,
    pub questions: Vec<Question>,
}

#[apply(wire!)]
pub struct Question {
    pub id: String,
    pub question: String,
    pub header: Option<String>,
    pub options: Option<Vec<Choice>>,
    #[serde(alias = "multi_select")]
    pub multi_select: Option<bool>,
}

#[apply(wire!)]
pub struct Choice {
    pub label: String,
    pub description: Option<String>,
}

/// The answers themselves are the tool's result.
#[apply(wire!)]
pub struct QuestionAnswered {
    pub id: String,
    pub by: Author,
}

/// A command. One in the foreground is a job too, so that its output can be followed.
#[apply(wire!)]
pub struct Job {
    pub job_id: String,
    /// The session's id.
    pub owner: String,
    pub kind: String,
    pub label: String,
    pub started_at: Millis,
    pub tool_call: Option<JobOrigin>,
    pub background: Option<bool>,
}

#[apply(wire!)]
pub struct JobOrigin {
    pub call_id: String,
    pub root_call_id: String,
}

#[apply(wire!)]
pub struct JobStopping {
    pub job_id: String,
    /// Absent when the agent stopped it.
    pub by: Option<Author>,
}

#[apply(wire!)]
pub struct JobSettled {
    #[serde(flatten)]
    pub job: Job,
    pub finished_at: Millis,
    pub status: JobStatus,
    pub detail: Option<String>,
    /// All that it printed, unless that is short enough to be in the tool's result.
    pub output: Option<BlobId>,
}

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum JobStatus {
    Running,
    Stopping,
    /// It exited by itself, with any code.
    Completed,
    Killed,
    /// It could not start, broke a limit, or was lost with its node.
    Failed,
}

#[apply(wire!)]
pub struct TodoWrite {
    pub todos: Vec<Todo>,
}

#[apply(wire!)]
pub struct Todo {
    pub content: String,
    pub status: TodoStatus,
}

#[apply(wire_enum!)]
#[derive(Copy)]
pub enum TodoStatus {
    Pending,
    #[serde(rename = "in_progress")]
    InProgress,
    Completed,
}

/// dsh refuses any further field, here and in the descriptor.
#[apply(wire!)]
pub struct SubagentCatalog {
    pub version: u32,
    pub child_id: String,
    pub child_created_at: Millis,
    pub mode: String,
    pub label: String,
}

#[apply(wire!)]
pub struct SubagentDescriptor {
    pub version: u32,
    pub mode: String,
    pub provider: String,
    pub label: String,
}

#[apply(wire!)]
#[serde(deny_unknown_fields)]
pub struct Repository {
    /// An http or https URL. `git@host:path` is read as https.
    pub git: String,
    /// A branch, a tag or a commit; by default the repository's head.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
}

#[apply(wire!)]
pub struct WorkspaceCloned {
    /// Absent if the repository is empty.
    pub commit: Option<String>,
}

#[apply(wire!)]
pub struct WorkspaceSaved {
    pub checkpoint: CheckpointId,
}

/// The turn changed files.
#[apply(wire!)]
pub struct WorkspaceChanges {
    pub turn: u32,
    /// Absent if the workspace was empty.
    pub from: Option<CheckpointId>,
    pub to: Option<CheckpointId>,
}

#[apply(wire!)]
pub struct Notice {
    pub message: String,
}
