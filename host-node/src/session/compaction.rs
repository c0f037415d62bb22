//! Compaction: the model summarises the older part of its context, and the summary replaces that on the surface.

use std::{sync::Arc, time::Duration};

use remuda_log::compaction::{self, estimate};
use remuda_model::{Fault, Model, ToolSpec};
use remuda_proto::{
    Seq,
    events::*,
    message::{Block, Failure, Message, Role, Source, Usage},
};

use tracing::Instrument;

use super::{
    Session,
    briefing::injected,
    context::Held,
    request::{ask_once, estimated},
};

const INSTRUCTION: &str = "Your context is about to be replaced by a summary, which you write now, calling no tool. Include \
    what people asked for, in their words where those matter; decisions and constraints; what you found; the files that you \
    changed; running jobs; what failed; and what is left to do.";
const TRIES: u32 = 8;

fn user(text: String) -> Message {
    Message::new(Role::User, vec![Block::text(text)], Source::of("compaction-request"))
}

/// The conversation as plain text of at most `bytes`, without its middle.
fn abridged(messages: &[Arc<Message>], bytes: usize) -> String {
    let lines = messages.iter().map(|message| {
        let calls: String = message.tool_calls().map(|call| format!("\n{} {}", call.name, call.arguments)).collect();
        format!("[{:?}] {}{calls}\n\n", message.role, message.text())
    });
    let text: String = lines.collect();
    if text.len() <= bytes {
        return text;
    }
    let (head, tail) = (text.floor_char_boundary(bytes / 3), text.ceil_char_boundary(text.len() - bytes / 3 * 2));
    format!("{}\n[… left out …]\n{}", &text[..head], &text[tail..])
}

/// First with the very prefix of the session's requests, which the provider has cached. If that is too long itself,
/// with less and less of a transcript.
async fn summarise(
    model: &Model,
    tools: &[&ToolSpec],
    messages: &[Arc<Message>],
    used: &mut Vec<Usage>,
) -> Result<String, Failure> {
    let (mut budget, mut tries) = (None, 0);
    loop {
        let transcript = budget.map(|bytes| abridged(&messages[1..], bytes)).unwrap_or_default();
        let request = user(format!("<compaction-request>\n{transcript}{INSTRUCTION}\n</compaction-request>"));
        let prefix = if budget.is_none() { messages } else { &[] };
        let asked = ask_once(
            model,
            prefix.iter().map(AsRef::as_ref).chain([&request]).collect(),
            if budget.is_none() { tools } else { &[] },
        );
        let fault = match asked.await.inspect(|(_, usage)| used.push(*usage)) {
            Ok((summary, _)) if !summary.trim().is_empty() => return Ok(summary),
            // It may have called a tool instead, which it cannot do when it is given none.
            Ok(_) if budget.is_none() => Fault::new(Failure::CONTEXT_OVERFLOW, "", false),
            Ok(_) => Fault::new("EMPTY_RESPONSE", "the model wrote no summary", false),
            Err(fault) => fault,
        };
        tries += 1;
        match fault {
            _ if tries == TRIES => return Err(fault.failure),
            Fault { failure, .. } if failure.code == Failure::CONTEXT_OVERFLOW => {
                budget =
                    Some(if budget.is_some() { transcript.len() / 2 } else { model.context_window() as usize * 2 });
            }
            Fault { retryable: true, retry_after, .. } => {
                tokio::time::sleep(
                    retry_after.unwrap_or_default().clamp(Duration::from_millis(250 << tries), Duration::from_secs(64)),
                )
                .await;
            }
            Fault { failure, .. } => return Err(failure),
        }
    }
}

impl Session {
    fn cut(&self, held: &[Held], cause: CompactionCause) -> Option<usize> {
        let messages: Vec<_> = held.iter().map(|(_, message)| message.as_ref()).collect();
        compaction::cut(&messages, cause, self.model().context_window(), self.state.turn.open.is_some())
    }

    /// Requests a compaction if the context is nearly full, once in a step. Returns whether it did.
    pub(super) fn relieve_pressure(&mut self, held: &[Held]) -> bool {
        let due = self.state.turn.open.as_ref().is_some_and(|turn| turn.compactions == 0)
            && compaction::is_pressing(self.state.pressure.tokens.projected_tokens, self.model().context_window())
            && self.cut(held, CompactionCause::Pressure).is_some();
        if due {
            self.stage(Body::CompactionRequested(CompactionRequested {
                cause: CompactionCause::Pressure,
                command_id: None,
            }));
        }
        due
    }

    pub(super) fn start_compaction(&mut self, cause: CompactionCause, mut held: Vec<Held>) {
        let Some(cut) = self.cut(&held, cause) else {
            let message = match cause {
                CompactionCause::Overflow => "the prompt is longer than the model's context",
                _ => "there is nothing to compact",
            };
            return self.fail_compaction(Failure::new(Failure::CONTEXT_OVERFLOW, message));
        };
        held.truncate(cut);
        let (model, tools, busy) = (self.model().clone(), self.tool_specs(), self.lease.family.busy());
        let turn = self.trace.turn();
        self.compacting = Some(self.send_on(async move |errand| {
            let messages: Vec<_> = held.iter().map(|(_, message)| message.clone()).collect();
            let mut used = Vec::new();
            let written = summarise(&model, &tools, &messages, &mut used).instrument(turn).await;
            let report = move |session: &mut Session| {
                session.compacting = None;
                used.iter().for_each(|usage| session.spend(model.reference(), *usage));
                match written {
                    Ok(summary) => session.finish_compaction(&held[1..], &summary, model.reference(), used.pop()),
                    Err(failure) => session.fail_compaction(failure),
                }
            };
            errand.act(report).await;
            drop(busy);
        }));
    }

    /// All four events are committed together, so no log holds half a compaction.
    fn finish_compaction(&mut self, covered: &[Held], summary: &str, model: ModelRef, usage: Option<Usage>) {
        let last = covered.last().map(|(seq, _)| *seq);
        let surface = self.state.surface.seqs();
        let shadowed_seqs: Vec<Seq> =
            surface[1..=surface.iter().position(|seq| Some(*seq) == last).unwrap_or(0)].to_vec();
        let (Some(&start), Some(&end)) = (shadowed_seqs.first(), shadowed_seqs.last()) else {
            return self.abandon_compaction("the context changed meanwhile");
        };
        self.end_command("success", format!("Compacted {} messages.", covered.len()));
        let compaction_id = uuid::Uuid::new_v4().to_string();
        let marker = CompactionRef {
            compaction_id: compaction_id.clone(),
            turn: self.state.turn.open.as_ref().map(|_| self.state.turn.count),
        };
        let mut message = injected("compact-checkpoint", "Summary of the earlier conversation", summary);
        message.source.compaction_id = Some(compaction_id.clone());

        let shadowed_token_count = covered.iter().map(|(_, message)| estimate(message)).sum();
        let standing: Vec<Seq> = self.state.briefing.0.values().map(|(_, seq)| *seq).collect();
        let started = self.stage(Body::CompactionStart(marker.clone()));
        let summarised = self.stage(Body::CompactionSummary(CompactionSummary {
            summary: vec![Block::text(summary)],
            shadowed_range: SeqRange { start, end },
            shadowed_seqs: shadowed_seqs.clone(),
            shadowed_token_count,
            compaction_id,
            model,
            usage,
        }));
        self.stage_with(Body::UserMessage(message), |event| {
            event.surface_op = Some(SurfaceOp::Replace(Replacement::Replace { start_seq: start, end_seq: end }));
            event.source_event_seqs = Some([vec![started, summarised], shadowed_seqs].concat());
        });
        self.stage(Body::CompactionEnd(marker));

        // Standing instructions are given again word for word: at once in a turn, and else at the start of the next.
        let in_step = self.state.turn.step().is_some();
        for (_, message) in covered.iter().filter(|(seq, _)| in_step && standing.contains(seq)) {
            self.stage(Body::UserMessage(Message::new(message.role, message.content.clone(), message.source.clone())));
        }
    }

    /// A request that is too long cannot go on without its compaction.
    fn fail_compaction(&mut self, failure: Failure) {
        let needed = self
            .state
            .pressure
            .compaction
            .as_ref()
            .is_some_and(|requested| requested.cause == CompactionCause::Overflow);
        self.abandon_compaction(&failure.message);
        if needed && self.state.turn.open.is_some() {
            self.end_turn(EndReason::Error { error: failure });
        }
    }

    pub(super) fn abandon_compaction(&mut self, reason: &str) {
        if self.compacting.take().is_some() {
            self.spend(self.model().reference(), estimated(self.state.pressure.tokens.projected_tokens, Vec::new()));
        }
        if self.state.pressure.compaction.is_some() {
            self.end_command("error", format!("Not compacted: {reason}."));
            self.stage(Body::CompactionFailed(Notice { message: reason.to_owned() }));
        }
    }

    fn end_command(&mut self, kind: &str, text: String) {
        if let Some(command_id) =
            self.state.pressure.compaction.as_ref().and_then(|requested| requested.command_id.clone())
        {
            self.stage(Body::CommandDone(CommandDone {
                command_id,
                result: CommandResult { kind: kind.to_owned(), text: Some(text) },
            }));
        }
    }
}
