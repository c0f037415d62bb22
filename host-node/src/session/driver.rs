//! The turn driver: asks the log what comes next, and stages it. A new owner does just the same.

use remuda_log::{
    next::{Next, next},
    projections::title,
};
use remuda_proto::{
    events::*,
    message::{Block, Failure, Message, Role, Source},
};

use super::Session;

const SYSTEM_PROMPT: &str = "You are a careful software engineer who works with a team. Several people may write in \
    this session. Answer plainly, in Markdown, in the language of the question.";
/// A turn that has outlived this many owners without progress may be what kills them.
const MAX_RECOVERIES: u32 = 3;

impl Session {
    pub(super) fn needs_work(&self) -> bool {
        next(&self.state) != Next::Idle
    }

    /// Stages everything up to the next thing that takes time.
    pub(super) fn drive(&mut self) {
        loop {
            let step = self.state.turn.step_ref();
            match next(&self.state) {
                Next::Idle | Next::CallModel { .. } => return,
                // The next owner starts the step, so that the handover cuts nothing short.
                Next::StartTurn | Next::StartStep if self.node.draining.is_cancelled() => return,
                Next::StartTurn => drop(self.stage(Body::TurnStart(TurnRef { turn: step.turn + 1 }))),
                Next::StartStep => self.start_step(StepRef { step: step.step + 1, ..step }),
                Next::RunTools => self.fail_open_calls("UNKNOWN_TOOL", "There is no such tool."),
                Next::EndStep => drop(self.stage(Body::StepEnd(step))),
                Next::EndTurn(reason) => self.end_turn(reason),
            }
        }
    }

    /// Notes that the last owner left in the middle of a step.
    pub(super) fn recover(&mut self) {
        let Some(turn) = self.state.turn.open.as_ref().filter(|turn| turn.step.is_some()) else { return };
        if turn.recoveries >= MAX_RECOVERIES {
            let message = format!("the turn was taken over {MAX_RECOVERIES} times and made no progress");
            return self.end_turn(EndReason::Error { error: Failure::new("RECOVERY_LIMIT", message) });
        }
        self.stage(Body::TurnRecovered(TurnRef { turn: self.state.turn.count }));
    }

    fn start_step(&mut self, step: StepRef) {
        let queued = if step.step == 1 { self.claim(InboxList::NextTurn, 1) } else { Vec::new() };
        let steering = self.claim(InboxList::NextStep, usize::MAX);
        self.stage(Body::StepStart(step));
        if self.state.surface.seqs().is_empty() {
            let message = Message::new(Role::System, vec![Block::text(SYSTEM_PROMPT)], Source::of("system-prompt"));
            self.stage(Body::SystemMessage(SystemMessage { turn: step.turn, step: step.step, message }));
        }
        for message in steering.into_iter().chain(queued) {
            let untitled = self.state.title.text.is_none() && message.is_human();
            let title = untitled.then(|| message.texts().find_map(title::from_text)).flatten();
            let seq = self.stage(Body::UserMessage(message));
            if let Some(title) = title {
                self.stage(Body::Title(Title { title, message_seqs: vec![seq], source: TitleSource::Fallback }));
            }
        }
    }

    fn claim(&mut self, target: InboxList, most: usize) -> Vec<Message> {
        let claimed: Vec<_> = self.state.inbox.list(target).iter().take(most).cloned().collect();
        if !claimed.is_empty() {
            let removed_count = Some(claimed.len());
            let splice = Splice { target, start: 0, removed_count, inserted: vec![], outcome: None, by: None };
            self.stage(Body::InboxSpliced(splice));
        }
        claimed
    }

    /// Closes whatever is open, in the order that the log demands.
    pub(super) fn end_turn(&mut self, reason: EndReason) {
        let step = self.state.turn.step_ref();
        self.fail_open_calls("CANCELLED", "The turn ended before this call ran.");
        if self.state.turn.step().is_some() {
            self.stage(Body::StepEnd(step));
        }
        self.stage(Body::TurnEnd(TurnEnd { turn: step.turn, reason }));
    }

    fn fail_open_calls(&mut self, code: &str, text: &str) {
        let StepRef { turn, step } = self.state.turn.step_ref();
        for call in self.state.turn.calls().to_vec() {
            let (call_id, name, arguments) = (call.tool.id, call.tool.name, call.tool.arguments);
            let logged = call.logged.unwrap_or_else(|| {
                self.stage(Body::ToolCall(ToolCall { turn, step, call_id: call_id.clone(), name, arguments }))
            });
            let source = Source { call_id: Some(call_id.clone()), ..Source::of("tool") };
            let message = Message::new(Role::Tool, vec![Block::text(text)], source);
            let message = Message { tool_call_id: Some(call_id), is_error: Some(true), ..message };
            let error = Some(ToolError { name: None, code: code.to_owned() });
            let result = Body::ToolResult(ToolResult { turn, step, message, meta: None, error });
            self.stage_with(result, |event| event.source_event_seqs = Some(vec![logged]));
        }
    }
}
