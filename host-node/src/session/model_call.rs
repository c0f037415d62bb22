//! A step's model call: starting it, and logging how it ended.

use std::time::Duration;

use remuda_log::{
    next::{Next, next},
    reply::Reply,
};
use remuda_model::{Completion, Fault, Request};
use remuda_proto::{
    Millis,
    events::*,
    frames::AttemptStart,
    message::{Block, Failure, Message, Role, Source},
    stream::FinishReason,
};
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::{Session, Stop};

const MAX_RETRIES: u32 = 6;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A provider that asks for a longer wait fails the turn, so that people are told.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub enum ModelCall {
    /// Waits to retry.
    Backoff(tokio::time::Instant),
    Streaming(AbortOnDropHandle<Result<Completion, Fault>>),
}

/// `None` when a backoff is over.
pub async fn finished(call: &mut Option<ModelCall>) -> Option<Result<Completion, Fault>> {
    match call {
        None => std::future::pending().await,
        Some(ModelCall::Backoff(until)) => {
            tokio::time::sleep_until(*until).await;
            None
        }
        Some(ModelCall::Streaming(task)) => Some(task.await.unwrap_or_else(|_| {
            Err(Fault {
                failure: Failure::new("INTERNAL", "the model call crashed"),
                retryable: false,
                retry_after: None,
            })
        })),
    }
}

impl Session {
    pub(super) async fn start_model_call(&mut self) -> Result<(), Stop> {
        let (Next::CallModel { not_before, .. }, None) = (next(&self.state), &self.model_call) else { return Ok(()) };
        if self.node.draining.is_cancelled() {
            return Ok(());
        }
        if let Ok(wait @ 1..) = u64::try_from(not_before - remuda_proto::now()) {
            self.model_call = Some(ModelCall::Backoff(tokio::time::Instant::now() + Duration::from_millis(wait)));
            return Ok(());
        }
        let messages = self.context.messages(&self.node.store, self.target.session, self.state.surface.seqs()).await?;
        let (StepRef { turn, step }, started_after_seq) = (self.state.turn.step_ref(), self.state.cursor());
        let attempt_id = format!("{}:{}", self.epoch.0, started_after_seq.0);
        self.feed.begin_attempt(AttemptStart { attempt_id: attempt_id.clone(), turn, step, started_after_seq });

        let (node, feed) = (self.node.clone(), self.feed.clone());
        let span = tracing::info_span!("chat", gen_ai.request.model = node.model.name());
        let call = async move {
            let request = Request { messages: messages.iter().map(AsRef::as_ref).collect(), tools: &[] };
            node.model.complete(&request, &mut |delta| feed.push(&attempt_id, delta, &node.ticker)).await
        };
        self.model_call = Some(ModelCall::Streaming(AbortOnDropHandle::new(tokio::spawn(call.instrument(span)))));
        Ok(())
    }

    pub(super) fn settle_model_call(&mut self, outcome: Option<Result<Completion, Fault>>) {
        self.model_call = None;
        match outcome {
            None => {}
            Some(Ok(Completion { reason, usage, replay })) => {
                metrics::counter!("remuda_model_calls_total", "outcome" => "ok").increment(1);
                let Some((attempt_id, reply)) = self.feed.end_attempt(|reply| reply.finish(usage, reason)) else {
                    return;
                };
                let mut said = self.assistant_message(attempt_id, &reply, reply.blocks().to_vec());
                (said.usage, said.message.source.replay) = (usage, replay);
                self.stage(Body::AssistantMessage(said));
            }
            Some(Err(fault)) => {
                metrics::counter!("remuda_model_calls_total", "outcome" => "failed").increment(1);
                let reason = FinishReason::Error { failure: fault.failure.clone() };
                if let Some((attempt_id, reply)) = self.feed.end_attempt(|reply| reply.finish(None, reason)) {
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
        let (provider, model) = (self.node.model.provider().to_owned(), self.node.model.name().to_owned());
        let source = Source { provider: Some(provider), model: Some(model), ..Source::of("model") };
        let (message, stream) = (Message::new(Role::Assistant, content, source), reply.sent().packed().to_vec());
        AssistantMessage { turn, step, message, usage: None, stream, interrupted: None, attempt_id: Some(attempt_id) }
    }

    fn stage_failed_attempt(&mut self, attempt_id: String, reply: &Reply) {
        let (StepRef { turn, step }, stream) = (self.state.turn.step_ref(), reply.sent().packed().to_vec());
        self.stage(Body::AssistantAttempt(AssistantAttempt { turn, step, stream, attempt_id: Some(attempt_id) }));
    }

    fn retry_or_give_up(&mut self, Fault { failure, retryable, retry_after }: Fault) {
        let Next::CallModel { retries, .. } = next(&self.state) else { return };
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
