//! Where the agent stands: the open turn, its open step, and that step's tool calls.

use remuda_proto::{
    Millis, Seq,
    events::{Body, Event, StepRef},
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
                self.steps = start.step;
                self.step = Some(Step::Asking { retries: 0, not_before: 0 });
            }
            (Body::StepEnd(_), _) => self.step = None,
            (Body::TurnRecovered(_), _) => self.recoveries += 1,
            (Body::ModelRetry(retry), Some(step)) => {
                *step = Step::Asking { retries: retry.retry, not_before: event.time.saturating_add(retry.delay_ms) };
            }
            (Body::AssistantMessage(reply), Some(step)) => {
                let calls: Vec<_> =
                    reply.message.tool_calls().map(|tool| OpenCall { tool: tool.clone(), logged: None }).collect();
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
            (Body::ToolCall(logged), Some(Step::Acting { calls })) => {
                if let Some(call) = calls.iter_mut().find(|call| call.tool.id == logged.call_id) {
                    call.logged = Some(event.seq);
                }
            }
            (Body::ToolResult(result), Some(Step::Acting { calls })) => {
                calls.retain(|call| Some(&call.tool.id) != result.message.tool_call_id.as_ref());
                self.recoveries = 0;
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
            (Body::TurnStart(start), _) => *self = Self { count: start.turn, open: Some(Turn::default()) },
            (Body::TurnEnd(_), _) => self.open = None,
            (_, Some(turn)) => turn.apply(event),
            (_, None) => {}
        }
        false
    }
}
