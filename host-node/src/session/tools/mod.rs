//! Takes a step's tool calls through approval, start and result.

mod command;
mod consent;
mod jobs;
mod run;
mod subagent;

use std::{collections::HashMap, sync::LazyLock, time::Instant};

pub use consent::Asker;
use remuda_log::projections::turn::{OpenCall, Stage};
use remuda_model::ToolSpec;
use remuda_proto::{
    Seq,
    events::*,
    message::{Block, Message, Role, Source},
};
use remuda_tools::{Access, Definition, Outcome, SUBAGENT, SearchEngine, TOOLS};
use tokio::sync::oneshot;

use super::{Session, errand::Task};

const PARALLEL_CALLS: usize = 8;
/// A subagent may have subagents, and those none.
const MAX_DEPTH: u32 = 2;

/// What runs for this session just now.
#[derive(Default)]
pub struct Tools {
    /// By the seq of each one's `tool/call`, since a later step may use the same id.
    calls: HashMap<Seq, Underway>,
    jobs: jobs::Jobs,
    /// The connections that wait for each approval.
    undecided: HashMap<String, Vec<oneshot::Sender<bool>>>,
    parent: Option<oneshot::Sender<subagent::Report>>,
}

struct Underway {
    task: Task,
    span: tracing::Span,
    tool: &'static str,
    since: Instant,
}

/// A logged call, as its errand knows it.
#[derive(Clone)]
pub struct Call {
    seq: Seq,
    id: String,
    tool: &'static Definition,
}

fn refusal(code: &'static str, text: impl Into<String>) -> Option<Outcome> {
    Some(Outcome::failed(code, text))
}

impl Session {
    fn offers(&self, tool: &Definition) -> bool {
        match tool.name {
            SearchEngine::TOOL => self.node.search.is_some(),
            SUBAGENT => self.header.delegation_depth < MAX_DEPTH,
            _ => true,
        }
    }

    /// The same in every permission mode, so that changing the mode keeps the provider's cache.
    pub(super) fn tool_specs(&self) -> Vec<&'static ToolSpec> {
        static SPECS: LazyLock<Vec<ToolSpec>> = LazyLock::new(|| {
            TOOLS
                .iter()
                .map(|tool| ToolSpec { name: tool.name, description: tool.description, parameters: (tool.schema)() })
                .collect()
        });
        TOOLS.iter().zip(&*SPECS).filter(|(tool, _)| self.offers(tool)).map(|(_, spec)| spec).collect()
    }

    fn log_calls(&mut self) {
        let StepRef { turn, step } = self.state.turn.step_ref();
        let unlogged: Vec<_> =
            self.state.turn.calls().iter().filter(|call| call.logged.is_none()).map(|call| call.tool.clone()).collect();
        for tool in unlogged {
            self.stage(Body::ToolCall(ToolCall {
                turn,
                step,
                call_id: tool.id,
                name: tool.name,
                arguments: tool.arguments,
            }));
        }
    }

    fn open_call(&self, seq: Seq) -> Option<&OpenCall> {
        self.state.turn.calls().iter().find(|call| call.logged == Some(seq))
    }

    /// Calls run in order. Neighbours that only read run together.
    pub(super) fn drive_tools(&mut self) {
        self.log_calls();
        let calls = self.state.turn.calls();
        let reads =
            |call: &&OpenCall| remuda_tools::find(&call.tool.name).is_some_and(|tool| tool.access == Access::Reads);
        let batch = &calls[..calls.iter().take_while(reads).count().clamp(1, PARALLEL_CALLS)];
        let idle = batch
            .iter()
            .filter_map(|call| Some((call.logged.filter(|seq| !self.tools.calls.contains_key(seq))?, call.clone())));
        for (seq, call) in idle.collect::<Vec<_>>() {
            if let Some(outcome) = self.advance_call(seq, call) {
                self.finish_call(seq, outcome);
            }
        }
    }

    /// Takes a call that has no errand one stage on. Returns its result if that is known at once.
    fn advance_call(&mut self, seq: Seq, open: OpenCall) -> Option<Outcome> {
        let Some(tool) = remuda_tools::find(&open.tool.name).filter(|tool| self.offers(tool)) else {
            return refusal(
                "UNKNOWN_TOOL",
                format!("There is no tool {:?} here.", remuda_proto::json::prefix(&open.tool.name, 100)),
            );
        };
        let effect = match (tool.effect)(&open.tool.arguments) {
            Ok(effect) => effect,
            Err(reason) => return refusal("INVALID_ARGUMENTS", reason),
        };
        let call = Call { seq, id: open.tool.id, tool };
        match open.stage {
            Stage::Started => Some(unknown_outcome()),
            Stage::Decided(ApprovalOutcome::Rejected | ApprovalOutcome::Cancelled) => {
                refusal("REJECTED", "A person rejected this call. Do not try it another way; say what you need.")
            }
            Stage::Delegated(child) => self.delegate(call, effect, &child),
            Stage::Asked(_) => None,
            _ if self.forbids(tool) => refusal("READ_ONLY", "This session is read-only, so no file can be changed."),
            _ if self.needs_approval(tool, &open.stage) => {
                self.ask_approval(&call.id, tool.name, None);
                None
            }
            _ if !self.may_start() => None,
            _ => self.apply(call, effect),
        }
    }

    fn forbids(&self, tool: &Definition) -> bool {
        self.permission() == Permission::ReadOnly && tool.access == Access::Writes
    }

    fn needs_approval(&self, tool: &Definition, stage: &Stage) -> bool {
        self.permission() == Permission::Ask
            && matches!(tool.access, Access::Writes | Access::Runs)
            && *stage == Stage::New
    }

    pub(super) fn finish_call(&mut self, seq: Seq, Outcome { text, meta, error }: Outcome) {
        if let Some(Underway { span, tool, since, .. }) = self.tools.calls.remove(&seq) {
            span.record("error.type", error);
            metrics::histogram!("remuda_tool_seconds", "tool" => tool).record(since.elapsed());
        }
        let Some(OpenCall { tool, stage, .. }) = self.open_call(seq).cloned() else { return };
        if let Stage::Asked(id) = stage {
            self.withdraw_approvals(|approval| approval.approval_id == id);
        }
        self.note_files();
        let StepRef { turn, step } = self.state.turn.step_ref();
        let source = Source { call_id: Some(tool.id.clone()), ..Source::of("tool") };
        let text = if text.trim().is_empty() { "(no output)".to_owned() } else { text };
        let message = Message::new(Role::Tool, vec![Block::Text { text }], source);
        let message = Message { tool_call_id: Some(tool.id), is_error: Some(error.is_some()), ..message };
        let result = ToolResult { turn, step, message, meta, error: error.map(ToolError::new) };
        let view = remuda_tools::result_view(&tool.name, &tool.arguments, &result);
        self.stage_with(Body::ToolResult(result), |event| event.source_event_seqs = Some(vec![seq]));
        self.staged.show_last(&view);
    }

    /// Gives a result to every call that has not started, and asks those that have to stop.
    pub(super) fn stop_calls(&mut self) {
        self.log_calls();
        for open in self.state.turn.calls().to_vec() {
            let Some(seq) = open.logged else { continue };
            // The call stays open until its subagent has stopped, so a new owner knows to stop that too.
            if matches!(open.stage, Stage::Delegated(_))
                && !self.tools.calls.contains_key(&seq)
                && let Some(outcome) = self.advance_call(seq, open.clone())
            {
                self.finish_call(seq, outcome);
            }
            match (open.stage, self.tools.calls.get(&seq)) {
                (Stage::Started | Stage::Delegated(_), Some(underway)) => underway.task.stop.cancel(),
                (Stage::Started, None) => self.finish_call(seq, unknown_outcome()),
                _ => self.finish_call(seq, cancelled()),
            }
        }
    }
}

fn cancelled() -> Outcome {
    Outcome::failed("CANCELLED", "The turn was stopped before this call had finished.")
}

fn unknown_outcome() -> Outcome {
    let text = "This call had started when its host node stopped, so its outcome is unknown. The workspace is as it was last \
        saved, and anything that the call did elsewhere may have happened. Check before you repeat it.";
    Outcome::failed("TOOL_OUTCOME_UNKNOWN", text)
}
