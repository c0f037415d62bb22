//! Carries out a call that may run: at once in the actor, or in an errand that reports back.

use std::{sync::Arc, time::Instant};

use remuda_egress::Egress;
use remuda_proto::events::*;
use remuda_tools::{Access, Effect, Outcome, output};
use tracing::Instrument;

use super::{Asker, Call, Underway, cancelled, command, jobs};
use crate::{
    node::Busy,
    session::{Session, errand::Errand},
};

impl Session {
    pub(super) fn apply(&mut self, call: Call, effect: Effect) -> Option<Outcome> {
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
    pub(super) fn run<F>(&mut self, call: Call, work: impl FnOnce(Errand, Call) -> F)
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

    pub(super) fn stage_started(&mut self, call: &Call, child_id: Option<String>) {
        let StepRef { turn, step } = self.state.turn.step_ref();
        self.stage(Body::ToolStarted(ToolStarted { turn, step, call_id: call.id.clone(), child_id }));
        metrics::counter!("remuda_tool_calls_total", "tool" => call.tool.name).increment(1);
    }

    /// The last look before a tool runs: the turn, the mode or the node may have changed while its errand got ready.
    /// If so the errand is killed, and the driver decides afresh.
    pub(super) fn start_call(&mut self, call: &Call) -> Option<Busy> {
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
}

impl Errand {
    /// Resolves once `tool/started` is committed, and never if the call may not start.
    pub(super) async fn start(&self, call: &Call) -> Busy {
        let call = call.clone();
        match self.act(move |session| session.start_call(&call)).await {
            Some(busy) => busy,
            None => std::future::pending().await,
        }
    }

    /// Commits the call's result. A long one is cut, and kept whole as a blob.
    pub(super) async fn report(&self, call: &Call, outcome: Result<Outcome, String>) -> Result<(), String> {
        let (seq, mut outcome) = (call.seq, outcome.unwrap_or_else(|reason| Outcome::failed("FAILED", reason)));
        if output::is_long(outcome.text.len() as u64) {
            let whole = self.keep(outcome.text.clone().into()).await;
            outcome.text = output::cut(outcome.text.as_bytes(), whole.as_ref());
            outcome.meta.get_or_insert_default()[ToolResult::WHOLE] = serde_json::json!(whole);
        }
        self.act(move |session| session.finish_call(seq, outcome)).await;
        Ok(())
    }
}
