//! The values of the built-in projections.

use macro_rules_attribute::apply;

use crate::{
    Millis, Seq,
    events::{ModelRef, Permission, Repository},
    wire, wire_enum,
};

/// The projection `tokenUsage`: the sum over the whole session.
#[apply(wire!)]
#[derive(Default)]
pub struct TokenUsage {
    pub uncached_input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
}

/// The projection `permissions`.
#[apply(wire!)]
#[derive(Default)]
pub struct Permissions {
    pub current_value: Permission,
}

/// The projection `contextPressure`.
#[apply(wire!)]
#[derive(Default)]
pub struct ContextPressure {
    /// The context's size at the last reply, as the provider counted it.
    pub pressure_tokens: Option<u64>,
    /// With an estimate of what was added since.
    pub projected_tokens: u64,
    pub context_window: Option<u64>,
}

/// The projection `modelSelection`.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelSelection {
    pub last_used: Option<ModelRef>,
    /// Null stands for `lastUsed`, or for the catalog's default if that is null or gone.
    pub next: Option<ModelRef>,
}

/// An item of the projection `turnOutline`, which holds the newest turns.
#[apply(wire!)]
pub struct OutlineTurn {
    pub turn: u32,
    /// Its `turn/start`.
    pub seq: Seq,
    pub prompt: String,
    pub response: String,
    /// It changed files, so `workspace/diff` has something to show.
    pub changed_files: bool,
}

/// An item of the projection `subagentCatalog`.
#[apply(wire!)]
pub struct SubagentEntry {
    pub id: String,
    pub created_at: Millis,
    pub mode: String,
    pub label: String,
}

/// The projection `sessionStats`.
#[apply(wire!)]
#[derive(Default)]
pub struct SessionStats {
    pub turns: u64,
    pub steps: u64,
    pub llm_ms: Millis,
    pub tool_ms: Millis,
    /// The sum of the waits for a first token, over `ttftSteps` steps.
    pub ttft_ms: Millis,
    pub ttft_steps: u64,
    pub decode_ms: Millis,
    pub decode_tokens: u64,
}

/// The projection `workspace`.
#[apply(wire!)]
#[derive(Default)]
pub struct WorkspaceInfo {
    pub repository: Option<Repository>,
    pub status: WorkspaceStatus,
    /// The commit that was cloned, which the patch is made against.
    pub commit: Option<String>,
    /// Why it failed or waits.
    pub reason: Option<String>,
    /// Rises whenever files have changed.
    pub version: u64,
}

#[apply(wire_enum!)]
#[derive(Copy, Default)]
pub enum WorkspaceStatus {
    #[default]
    Ready,
    Cloning,
    /// The next prompt tries again.
    CloneFailed,
    /// The turn waits for the blob store.
    Waiting,
}

#[cfg(test)]
pub(crate) fn visit(visitor: &mut impl ts_rs::TypeVisitor) {
    visitor.visit::<TokenUsage>();
    visitor.visit::<Permissions>();
    visitor.visit::<ContextPressure>();
    visitor.visit::<ModelSelection>();
    visitor.visit::<OutlineTurn>();
    visitor.visit::<SubagentEntry>();
    visitor.visit::<SessionStats>();
    visitor.visit::<WorkspaceInfo>();
}
