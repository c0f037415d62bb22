//! Takes a step's tool calls through approval, start and result.

mod command;
mod consent;
mod jobs;
mod subagent;

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
    time::Instant,
};

pub use consent::Asker;
use remuda_egress::Egress;
use remuda_log::projections::turn::{OpenCall, Stage};
use remuda_model::ToolSpec;
use remuda_proto::{
    Seq,
    events::*,
    message::{Block, Message, Role, Source},
};
use remuda_tools::{Access, Definition, Effect, Outcome, SearchEngine, TOOLS, output};
use tokio::sync::oneshot;
use tracing::Instrument;

use super::{
    Session,
    errand::{Errand, Task},
};
use crate::node::Busy;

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
            "subagent" => self.header.delegation_depth < MAX_DEPTH,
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

    fn apply(&mut self, call: Call, effect: Effect) -> Option<Outcome> {
        match effect {
            Effect::Ask(questions) => {
                self.stage(Body::QuestionAsked(QuestionAsked {
                    id: self.state.pending.next_id(),
                    call_id: call.id,
                    questions,
                }));
            }
            Effect::Todos(todos) => {
                self.stage_started(&call, None);
                self.stage(Body::TodoWrite(TodoWrite { todos }));
                return Some(Outcome::of("The todo list is updated."));
            }
            Effect::ListJobs => {
                self.stage_started(&call, None);
                return Some(self.list_jobs());
            }
            Effect::KillJob { id } => {
                self.stage_started(&call, None);
                return Some(
                    self.stop_job(&id, None).map_or_else(|error| Outcome::failed("FAILED", error.message), Outcome::of),
                );
            }
            Effect::Subagent { label, .. } => self.catalog_child(&call, label),
            Effect::ReadJob { id, wait } => self.run(call, move |errand, call| jobs::read(errand, call, id, wait)),
            Effect::Command(bash) => self.run(call, |errand, call| command::run(errand, call, bash)),
            Effect::Files(work) => self.run(call, async |errand, call| {
                let workspace = errand.workspace().await?;
                let _busy = errand.start(&call).await;
                let outcome = work((workspace.clone(), errand.stop.clone())).await;
                if call.tool.access == Access::Writes {
                    errand.save(&workspace).await?;
                }
                errand.report(&call, outcome).await
            }),
            Effect::Web(first, work) => self.run(call, async |errand, call| {
                let egress = Egress::new(Arc::clone(&errand.node.guard), Asker::new(&errand, &call.id, call.tool.name));
                if let Some(destination) = first {
                    egress.approve(&destination).await.map_err(|refusal| refusal.to_string())?;
                }
                let _busy = errand.start(&call).await;
                let outcome = errand.stop.run_until_cancelled(work((egress, errand.node.search.clone()))).await;
                errand.report(&call, outcome.unwrap_or_else(|| Ok(cancelled()))).await
            }),
        }
        None
    }

    /// The errand reports its own result. If it returns an error instead, that is the result.
    fn run<F>(&mut self, call: Call, work: impl FnOnce(Errand, Call) -> F)
    where
        F: Future<Output = Result<(), String>> + Send + 'static,
    {
        let span = tracing::info_span!(
            parent: &self.trace.turn(),
            "execute_tool",
            otel.name = format!("execute_tool {}", call.tool.name),
            gen_ai.operation.name = "execute_tool",
            gen_ai.tool.name = call.tool.name,
            gen_ai.tool.call.id = call.id,
            "error.type" = tracing::field::Empty,
        );
        let (seq, name) = (call.seq, call.tool.name);
        let task = self.send_on(|errand| {
            let work = work(errand.clone(), call.clone());
            let run = async move {
                if let Err(reason) = work.await {
                    let _ = errand.report(&call, Err(reason)).await;
                }
            };
            run.instrument(span.clone())
        });
        self.tools.calls.insert(seq, Underway { task, span, tool: name, since: Instant::now() });
    }

    fn stage_started(&mut self, call: &Call, child_id: Option<String>) {
        let StepRef { turn, step } = self.state.turn.step_ref();
        self.stage(Body::ToolStarted(ToolStarted { turn, step, call_id: call.id.clone(), child_id }));
        metrics::counter!("remuda_tool_calls_total", "tool" => call.tool.name).increment(1);
    }

    /// The last look before a tool runs: the turn, the mode or the node may have changed while its errand got ready.
    /// If so the errand is killed, and the driver decides afresh.
    fn start_call(&mut self, call: &Call) -> Option<Busy> {
        if !self.forbids(call.tool)
            && self.may_start()
            && self.open_call(call.seq).is_some_and(|open| !self.needs_approval(call.tool, &open.stage))
        {
            self.stage_started(call, None);
            return Some(self.lease.family.busy());
        }
        self.tools.calls.remove(&call.seq);
        None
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

impl Errand {
    /// Resolves once `tool/started` is committed, and never if the call may not start.
    async fn start(&self, call: &Call) -> Busy {
        let call = call.clone();
        match self.act(move |session| session.start_call(&call)).await {
            Some(busy) => busy,
            None => std::future::pending().await,
        }
    }

    /// Commits the call's result. A long one is cut, and kept whole as a blob.
    async fn report(&self, call: &Call, outcome: Result<Outcome, String>) -> Result<(), String> {
        let (seq, mut outcome) = (call.seq, outcome.unwrap_or_else(|reason| Outcome::failed("FAILED", reason)));
        if output::is_long(outcome.text.len() as u64) {
            let whole = self.keep(outcome.text.clone().into()).await;
            outcome.text = output::cut(outcome.text.as_bytes(), whole.as_ref());
            outcome.meta.get_or_insert_default()["whole"] = serde_json::json!(whole);
        }
        self.act(move |session| session.finish_call(seq, outcome)).await;
        Ok(())
    }
}
