//! Where the agent stands: the open turn, its open step, and that step's tool calls.

use remuda_proto::{
    Millis, Seq,
    events::{ApprovalOutcome, Body, EndReason, Event, StepRef},
    message::ToolUse,
    stream::{Chunk, FinishReason, Packed},
};
use serde::{Deserialize, Serialize};

use super::Projection;

#[derive(Default, Serialize, Deserialize)]
pub struct Turns {
    /// The number of the newest turn.
    pub count: u32,
    pub open: Option<Turn>,
    pub last_end: Option<EndReason>,
    /// The newest turn's newest reply.
    pub last_said: Option<Seq>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Turn {
    /// The number of the newest step.
    pub steps: u32,
    pub step: Option<Step>,
    /// How the newest reply ended.
    pub last_reply: Option<ReplyEnd>,
    /// Changes of owner since the last reply or tool result.
    pub recoveries: u32,
    /// A person has stopped it. It ends when its running tools have.
    pub cancelled: bool,
    /// The compactions that were tried in the open step.
    pub compactions: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ReplyEnd {
    Done,
    WantsTools,
    OutOfTokens,
}

#[derive(Serialize, Deserialize)]
pub enum Step {
    Asking {
        retries: u32,
        not_before: Millis,
    },
    /// Holds the calls that have no result yet, in the order of the reply.
    Acting {
        calls: Vec<OpenCall>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OpenCall {
    pub tool: ToolUse,
    /// Its `tool/call` event, once that is logged.
    pub logged: Option<Seq>,
    pub stage: Stage,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    New,
    /// Waits for the approval or the question with this id.
    Asked(String),
    Decided(ApprovalOutcome),
    Started,
    /// The subagent with this id does the work, and goes on whatever happens to this session's owner.
    Delegated(String),
}

impl Turns {
    pub fn step_ref(&self) -> StepRef {
        StepRef { turn: self.count, step: self.open.as_ref().map_or(0, |turn| turn.steps) }
    }

    pub fn step(&self) -> Option<&Step> {
        self.open.as_ref()?.step.as_ref()
    }

    pub fn calls(&self) -> &[OpenCall] {
        match self.step() {
            Some(Step::Acting { calls }) => calls,
            _ => &[],
        }
    }
}

impl Turn {
    fn apply(&mut self, event: &Event) {
        match (&event.body, &mut self.step) {
            (Body::StepStart(start), _) => {
                (self.steps, self.compactions) = (start.step, 0);
                self.step = Some(Step::Asking { retries: 0, not_before: 0 });
            }
            (Body::StepEnd(_), _) => self.step = None,
            (Body::TurnRecovered(_), _) => self.recoveries += 1,
            (Body::TurnCancelled(_), _) => self.cancelled = true,
            (Body::CompactionRequested(_), _) => self.compactions += 1,
            (Body::ModelRetry(retry), Some(step)) => {
                *step = Step::Asking { retries: retry.retry, not_before: event.time.saturating_add(retry.delay_ms) };
            }
            (Body::AssistantMessage(reply), Some(step)) => {
                let calls: Vec<_> = reply
                    .message
                    .tool_calls()
                    .map(|tool| OpenCall { tool: tool.clone(), logged: None, stage: Stage::New })
                    .collect();
                self.last_reply = Some(match reply.stream.last() {
                    _ if !calls.is_empty() => ReplyEnd::WantsTools,
                    Some(Packed::Chunk { chunk: Chunk::Finish { reason: FinishReason::MaxTokens }, .. }) => {
                        ReplyEnd::OutOfTokens
                    }
                    _ => ReplyEnd::Done,
                });
                self.recoveries = 0;
                *step = Step::Acting { calls };
            }
            (Body::ToolResult(result), Some(Step::Acting { calls })) => {
                calls.retain(|call| Some(&call.tool.id) != result.message.tool_call_id.as_ref());
                self.recoveries = 0;
            }
            (_, Some(Step::Acting { calls })) => calls.iter_mut().for_each(|call| call.apply(event)),
            _ => {}
        }
    }
}

impl OpenCall {
    fn apply(&mut self, event: &Event) {
        let id = &self.tool.id;
        match &event.body {
            Body::ToolCall(call) if call.call_id == *id => self.logged = Some(event.seq),
            Body::ApprovalAsked(asked) if asked.call_id == *id && asked.subject.is_none() => {
                self.stage = Stage::Asked(asked.id.clone())
            }
            Body::QuestionAsked(asked) if asked.call_id == *id => self.stage = Stage::Asked(asked.id.clone()),
            Body::ApprovalDecided(decided) if matches!(&self.stage, Stage::Asked(asked) if *asked == decided.id) => {
                self.stage = Stage::Decided(decided.outcome);
            }
            Body::ToolStarted(started) if started.call_id == *id => {
                self.stage = started.child_id.clone().map_or(Stage::Started, Stage::Delegated);
            }
            _ => {}
        }
    }
}

impl Projection for Turns {
    const KEY: &'static str = "turn";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        match (&event.body, &mut self.open) {
            (Body::TurnStart(start), _) => {
                *self = Self { count: start.turn, open: Some(Turn::default()), ..Self::default() }
            }
            (Body::TurnEnd(end), _) => (self.open, self.last_end) = (None, Some(end.reason.clone())),
            (body, Some(turn)) => {
                self.last_said = matches!(body, Body::AssistantMessage(_)).then_some(event.seq).or(self.last_said);
                turn.apply(event);
            }
            (_, None) => {}
        }
        false
    }
}
