//! The events that end whatever an imported log left open, so that nothing in it runs.

use remuda_log::State;
use remuda_proto::{
    Millis,
    events::*,
    message::{Block, Message, Role, Source},
};
use serde_json::{Value, json};

const UNKNOWN: &str =
    "The session was imported before this call had a result, so its outcome is unknown. Check before you repeat it.";

/// The next of them, or `None` once all is closed. `compaction` is the `data` of an open `compaction/start`.
pub fn next(state: &State, compaction: Option<&Value>, time: Millis) -> Option<Event> {
    let event = |body| Event::new(state.cursor().next(), time, body);
    let at @ StepRef { turn, step } = state.turn.step_ref();
    let queued =
        [InboxList::NextStep, InboxList::NextTurn].into_iter().find(|list| !state.inbox.list(*list).is_empty());
    Some(if let Some(approval) = state.pending.approvals.first() {
        event(Body::ApprovalDecided(ApprovalDecided {
            id: approval.approval_id.clone(),
            outcome: ApprovalOutcome::Cancelled,
            by: None,
        }))
    } else if let Some(running) = state.jobs.running().next() {
        let (job, detail) = (running.job.clone(), Some("it ran before the session was imported".to_owned()));
        event(Body::JobSettled(JobSettled { job, finished_at: time, status: JobStatus::Failed, detail, output: None }))
    } else if let Some(open) = state.turn.calls().first() {
        let call = open.tool.clone();
        let Some(logged) = open.logged else {
            return Some(event(Body::ToolCall(ToolCall {
                turn,
                step,
                call_id: call.id,
                name: call.name,
                arguments: call.arguments,
            })));
        };
        let source = Source { call_id: Some(call.id.clone()), ..Source::of("tool") };
        let message = Message::new(Role::Tool, vec![Block::text(UNKNOWN)], source);
        let message = Message { tool_call_id: Some(call.id), is_error: Some(true), ..message };
        let error = Some(ToolError::new("TOOL_OUTCOME_UNKNOWN"));
        Event {
            source_event_seqs: Some(vec![logged]),
            ..event(Body::ToolResult(ToolResult { turn, step, message, meta: None, error }))
        }
    } else if let Some(start) = compaction {
        let data =
            json!({"compactionId": start["compactionId"], "turn": start["turn"], "error": "the session was imported"});
        Event { ignorable: None, ..event(Body::Unknown { r#type: "compaction/end".to_owned(), data }) }
    } else if state.pressure.compaction.is_some() {
        event(Body::CompactionFailed(Notice { message: "the session was imported".to_owned() }))
    } else if state.turn.step().is_some() {
        event(Body::StepEnd(at))
    } else if state.turn.open.is_some() {
        event(Body::TurnEnd(TurnEnd { turn, reason: EndReason::Interrupted }))
    } else {
        let (target, outcome) = (queued?, Some("canceled".to_owned()));
        let removed_count = Some(state.inbox.list(target).len());
        event(Body::InboxSpliced(Splice { target, start: 0, removed_count, inserted: vec![], outcome, by: None }))
    })
}
