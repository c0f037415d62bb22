//! What a log must obey so that it can go on here: a provider would refuse its history otherwise, for ever.

use remuda_log::State;
use remuda_proto::events::{Body, Event, SurfaceOp};

/// The types that turns are made of. Any other is kept even if its shape is not understood.
const NEEDED: &str = "turn/start turn/end step/start step/end system/message user/message assistant/message tool/call \
    tool/result agent/inbox/spliced";
/// Of queued messages, approvals, jobs or calls at once. Each event costs time for each of them.
const OPEN_AT_ONCE: usize = 2048;

pub fn check(state: &State, event: &Event) -> Result<(), String> {
    let (turn, at) = (&state.turn, state.turn.step_ref());
    let (in_turn, in_step, calls) = (turn.open.is_some(), turn.step().is_some(), turn.calls());
    let appends = event.surface_op == Some(SurfaceOp::Append);
    let is_open = |id: Option<&String>| calls.iter().any(|call| Some(&call.tool.id) == id);
    let broken = match &event.body {
        _ if event.seq != state.cursor().next() => {
            return Err(format!("its seq is {}, where {} is due", event.seq.0, state.cursor().next().0));
        }
        Body::Unknown { r#type, .. } if NEEDED.split_whitespace().any(|name| name == r#type) => {
            return Err(format!("its data does not fit the type {type}"));
        }
        Body::TurnStart(start) if in_turn || start.turn != at.turn + 1 => "this turn is out of order",
        Body::StepStart(start) if !in_turn || in_step || start.step != at.step + 1 => "this step is out of order",
        Body::StepEnd(_) | Body::TurnEnd(_) if !calls.is_empty() => "a tool call before it has no result",
        Body::AssistantMessage(_) if !in_step || !calls.is_empty() => {
            "this reply is outside a step, or comes before a tool's result"
        }
        Body::ToolResult(result) if appends && !is_open(result.message.tool_call_id.as_ref()) => {
            "this result has no call"
        }
        _ => {
            let pending = state.pending.approvals.len() + state.pending.questions.len();
            let open =
                [state.inbox.items().count(), pending, state.jobs.all().len(), calls.len(), state.briefing.0.len()];
            if open.iter().all(|count| *count <= OPEN_AT_ONCE) {
                return Ok(());
            }
            "it has thousands of messages, approvals, jobs or calls open at once"
        }
    };
    Err(broken.to_owned())
}
