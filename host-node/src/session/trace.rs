//! A turn's span, which joins the trace of the call that brought its prompt however much later it starts.

use std::collections::HashMap;

use remuda_proto::events::{EndReason, InboxList};
use tracing::{Span, field::Empty};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::Session;

#[derive(Default)]
pub struct Trace {
    /// By the id of each queued prompt. It stays empty unless traces are sent.
    prompts: HashMap<String, opentelemetry::Context>,
    turn: Option<Span>,
}

impl Trace {
    pub fn note_prompt(&mut self, id: String, cause: &Span) {
        if !cause.is_disabled() {
            self.prompts.insert(id, cause.context());
        }
    }

    pub fn turn(&self) -> Span {
        self.turn.clone().unwrap_or_else(Span::none)
    }
}

impl Session {
    /// For a turn that starts, or that this node takes over.
    pub(super) fn begin_turn_span(&mut self) {
        let span = tracing::info_span!(
            parent: None,
            "invoke_agent",
            gen_ai.operation.name = "invoke_agent",
            gen_ai.conversation.id = %self.target.session,
            remuda.turn = i64::from(self.state.turn.count),
            "error.type" = Empty,
            otel.status_code = Empty,
        );
        let inbox = &self.state.inbox;
        let prompt = inbox.list(InboxList::NextTurn).first().or(inbox.list(InboxList::NextStep).first());
        if let Some(cause) = prompt.and_then(|prompt| self.trace.prompts.remove(&prompt.id)) {
            let _ = span.set_parent(cause);
        }
        self.trace.prompts.retain(|id, _| inbox.find(id).is_some());
        self.trace.turn = Some(span);
    }

    /// The span lasts until the turn's end is committed.
    pub(super) fn end_turn_span(&mut self, reason: &EndReason) {
        let span = self.trace.turn.take().unwrap_or_else(Span::none);
        let outcome = match reason {
            EndReason::Error { error } => {
                span.record("error.type", &error.code).record("otel.status_code", "error");
                span.in_scope(|| tracing::info!(session = %self.target.session, code = error.code, "a turn failed"));
                "error"
            }
            EndReason::Aborted { .. } => "aborted",
            _ => "completed",
        };
        metrics::counter!("remuda_turns_ended_total", "reason" => outcome).increment(1);
        self.staged.span.get_or_insert(span);
    }
}
