//! A step's model call: starting it, and logging how it ended.

use std::time::Duration;

use remuda_log::{
    next::{Next, next},
    projections::turn::{Step, Turn},
    reply::Reply,
};
use remuda_model::{Completion, Fault, Model, Request};
use remuda_proto::{
    Millis,
    events::*,
    frames::AttemptStart,
    message::{Block, Failure, Message, Role, Source, Usage},
    stream::FinishReason,
};
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::{
    Session, Stop,
    context::Held,
    request::{estimated, images},
};
use crate::node::Busy;

/// In one step: one under pressure, and one of everything if that was not enough.
const MAX_COMPACTIONS: u32 = 2;
const MAX_RETRIES: u32 = 6;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A provider that asks for a longer wait fails the turn, so that people are told.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub enum ModelCall {
    /// Waits to retry.
    Backoff(tokio::time::Instant),
    Streaming {
        task: AbortOnDropHandle<Result<Completion, Fault>>,
        _busy: Busy,
    },
}

/// `None` when a backoff is over.
pub async fn finished(call: &mut Option<ModelCall>) -> Option<Result<Completion, Fault>> {
    match call {
        None => std::future::pending().await,
        Some(ModelCall::Backoff(until)) => {
            tokio::time::sleep_until(*until).await;
            None
        }
        Some(ModelCall::Streaming { task, .. }) => {
            Some(task.await.unwrap_or_else(|_| Err(Fault::new("INTERNAL", "the model call crashed", false))))
        }
    }
}

impl Session {
    /// A session stays with the model that it began with. A new default would lose the provider's cache, and would
    /// let an admin have private conversations sent to a server of their own.
    pub(super) fn own_model(&self) -> Option<&Model> {
        let selection = &self.state.model.0;
        [&selection.next, &selection.last_used].into_iter().flatten().find_map(|model| self.models.catalog.find(model))
    }

    pub(super) fn model(&self) -> &Model {
        self.own_model().unwrap_or(&self.models.catalog.default)
    }

    /// Logs which model the coming call goes to, if that has changed.
    pub(super) fn note_model(&mut self) {
        let (model, context_window) = (self.model().reference(), self.model().context_window());
        let logged = self.state.model.0.last_used.as_ref() == Some(&model)
            && self.state.pressure.tokens.context_window == Some(context_window);
        if !logged && !matches!(self.model_call, Some(ModelCall::Streaming { .. })) {
            self.stage(Body::ModelContext(ModelContext { model, context_window }));
        }
    }

    /// Starts the call for a reply or for a summary, if one is due.
    pub(super) async fn start_model_call(&mut self) -> Result<(), Stop> {
        let due = next(&self.state);
        let taken = self.model_call.is_some() || self.compacting.is_some();
        if taken || !self.may_start() || !matches!(due, Next::CallModel { .. } | Next::Compact) {
            return Ok(());
        }
        if let Next::CallModel { not_before } = due
            && let Ok(wait @ 1..) = u64::try_from(not_before - remuda_proto::now())
        {
            self.model_call = Some(ModelCall::Backoff(tokio::time::Instant::now() + Duration::from_millis(wait)));
            return Ok(());
        }
        let cursor = self.state.cursor();
        match self.check_allowance().await? {
            Some(reason) => self.refuse_model_call(Failure::new("BUDGET_EXCEEDED", reason)),
            None if due != Next::Compact => self.note_model(),
            None => {}
        }
        if self.state.cursor() != cursor {
            return Ok(());
        }
        let held = self.context.messages(&self.node.store, self.target.session, self.state.surface.seqs()).await?;
        match self.state.pressure.compaction.as_ref().map(|requested| requested.cause) {
            Some(cause) => self.start_compaction(cause, held),
            None if self.relieve_pressure(&held) => {}
            None => self.start_reply(held),
        }
        Ok(())
    }

    fn refuse_model_call(&mut self, error: Failure) {
        self.abandon_compaction(&error.message);
        if self.state.turn.open.is_some() {
            self.end_turn(EndReason::Error { error });
        }
    }

    fn start_reply(&mut self, held: Vec<Held>) {
        let (StepRef { turn, step }, started_after_seq) = (self.state.turn.step_ref(), self.state.cursor());
        let attempt_id = format!("{}:{}", self.epoch.0, started_after_seq.0);
        self.feed.begin_attempt(AttemptStart { attempt_id: attempt_id.clone(), turn, step, started_after_seq });

        let (node, feed, model, tools, root) =
            (self.node.clone(), self.feed.clone(), self.model().clone(), self.tool_specs(), self.target.root);
        let call = async move {
            let messages: Vec<_> = held.iter().map(|(_, message)| message.as_ref()).collect();
            let request =
                Request { images: images(&node.workspaces.blobs(root), &messages).await?, messages, tools: &tools };
            model.complete(request, &mut |delta| feed.push(&attempt_id, delta, &node.ticker)).await
        };
        let task = AbortOnDropHandle::new(tokio::spawn(call.instrument(self.trace.turn())));
        self.model_call = Some(ModelCall::Streaming { task, _busy: self.lease.family.busy() });
    }

    fn charge(&mut self, reply: &Reply, usage: Option<Usage>) {
        let usage =
            usage.unwrap_or_else(|| estimated(self.state.pressure.tokens.projected_tokens, reply.blocks().to_vec()));
        self.spend(self.state.model.0.last_used.clone().unwrap_or_else(|| self.model().reference()), usage);
    }

    pub(super) fn settle_model_call(&mut self, outcome: Option<Result<Completion, Fault>>) {
        self.model_call = None;
        match outcome {
            None => {}
            Some(Ok(Completion { reason, usage, replay })) => {
                let Some((attempt_id, reply)) = self.feed.end_attempt(|reply| reply.finish(usage, reason)) else {
                    return;
                };
                let mut said = self.assistant_message(attempt_id, &reply, reply.blocks().to_vec());
                (said.usage, said.message.source.replay) = (usage, replay);
                self.charge(&reply, usage);
                self.stage(Body::AssistantMessage(said));
            }
            Some(Err(fault)) => {
                let reason = FinishReason::Error { failure: fault.failure.clone() };
                if let Some((attempt_id, reply)) = self.feed.end_attempt(|reply| reply.finish(None, reason)) {
                    // Providers charge nothing for a request that they refuse.
                    if !reply.blocks().is_empty() {
                        self.charge(&reply, None);
                    }
                    self.stage_failed_attempt(attempt_id, &reply);
                }
                self.retry_or_give_up(fault);
            }
        }
    }

    /// Stops the call and keeps what it has said. A tool call that was being written is dropped.
    pub(super) fn interrupt_model_call(&mut self) {
        self.model_call = None;
        let Some((attempt_id, reply)) = self.feed.end_attempt(|_| {}) else { return };
        self.charge(&reply, None);
        let is_prose =
            |block: &&Block| matches!(block, Block::Text { text } | Block::Reasoning { text } if !text.is_empty());
        let content: Vec<_> = reply.blocks().iter().filter(is_prose).cloned().collect();
        if content.is_empty() {
            return self.stage_failed_attempt(attempt_id, &reply);
        }
        let said = self.assistant_message(attempt_id, &reply, content);
        self.stage(Body::AssistantMessage(AssistantMessage { interrupted: Some(true), ..said }));
    }

    fn assistant_message(&self, attempt_id: String, reply: &Reply, content: Vec<Block>) -> AssistantMessage {
        let StepRef { turn, step } = self.state.turn.step_ref();
        let (provider, model) = self.state.model.0.last_used.clone().map(|used| (used.provider, used.model)).unzip();
        let source = Source { provider, model, ..Source::of("model") };
        let (message, stream) = (Message::new(Role::Assistant, content, source), reply.sent().packed().to_vec());
        AssistantMessage { turn, step, message, usage: None, stream, interrupted: None, attempt_id: Some(attempt_id) }
    }

    fn stage_failed_attempt(&mut self, attempt_id: String, reply: &Reply) {
        let (StepRef { turn, step }, stream) = (self.state.turn.step_ref(), reply.sent().packed().to_vec());
        self.stage(Body::AssistantAttempt(AssistantAttempt { turn, step, stream, attempt_id: Some(attempt_id) }));
    }

    fn retry_or_give_up(&mut self, Fault { failure, retryable, retry_after, .. }: Fault) {
        let Some(Turn { step: Some(Step::Asking { retries, .. }), compactions, .. }) = self.state.turn.open else {
            return;
        };
        if failure.code == Failure::CONTEXT_OVERFLOW && compactions < MAX_COMPACTIONS {
            if self.state.pressure.compaction.is_none() {
                self.stage(Body::CompactionRequested(CompactionRequested {
                    cause: CompactionCause::Overflow,
                    command_id: None,
                }));
            }
            return;
        }
        // Jitter keeps sessions that failed together from retrying together.
        let backoff = FIRST_BACKOFF.mul_f64(f64::from(1 << retries.min(MAX_RETRIES)) * (0.75 + fastrand::f64() / 2.0));
        let delay = retry_after.map_or(backoff, |asked| asked.max(backoff));
        if !retryable || retries >= MAX_RETRIES || delay > LONGEST_WAIT {
            return self.end_turn(EndReason::Error { error: failure });
        }
        let (StepRef { turn, step }, delay_ms) = (self.state.turn.step_ref(), delay.as_millis() as Millis);
        let retry = ModelRetry { turn, step, retry: retries + 1, max_retries: MAX_RETRIES, delay_ms, failure };
        self.stage(Body::ModelRetry(retry));
    }
}
