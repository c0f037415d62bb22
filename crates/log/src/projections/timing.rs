//! Where the session's time has gone.

use remuda_proto::{
    Millis,
    events::{Body, Event},
    projections::SessionStats,
    stream::{Packed, TextRun},
};
use serde::{Deserialize, Serialize};

use super::{Projection, View};

#[derive(Default, Serialize, Deserialize)]
pub struct Timing {
    shown: SessionStats,
    /// With the open step, which is shown when it ends.
    stats: SessionStats,
    asked_at: Millis,
    /// The calls that run, and since when any has. Time that calls share counts once, and waiting for people not at all.
    running: Vec<String>,
    running_since: Millis,
}

fn add(total: &mut Millis, from: Millis, to: Millis) {
    *total = total.saturating_add(to.saturating_sub(from).max(0));
}

impl Projection for Timing {
    const KEY: &'static str = "sessionStats";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        let stats = &mut self.stats;
        match &event.body {
            Body::TurnStart(_) => stats.turns += 1,
            Body::StepStart(_) => (stats.steps, self.asked_at) = (stats.steps + 1, event.time),
            Body::TurnRecovered(_) | Body::CompactionEnd(_) => self.asked_at = event.time,
            Body::ModelRetry(retry) => self.asked_at = event.time.saturating_add(retry.delay_ms),
            Body::AssistantAttempt(_) => add(&mut stats.llm_ms, self.asked_at, event.time),
            Body::AssistantMessage(reply) => {
                add(&mut stats.llm_ms, self.asked_at, event.time);
                if let Some(
                    Packed::Chunk { time: first, .. }
                    | Packed::TextChunks(TextRun { time0: first, .. })
                    | Packed::ReasoningChunks(TextRun { time0: first, .. })
                    | Packed::ToolCallChunks { time0: first, .. },
                ) = reply.stream.first()
                {
                    add(&mut stats.ttft_ms, self.asked_at, *first);
                    add(&mut stats.decode_ms, *first, event.time);
                    stats.ttft_steps += 1;
                    stats.decode_tokens =
                        stats.decode_tokens.saturating_add(reply.usage.map_or(0, |usage| usage.output_tokens));
                }
            }
            Body::ToolStarted(started) => {
                if self.running.is_empty() {
                    self.running_since = event.time;
                }
                self.running.push(started.call_id.clone());
            }
            Body::ToolResult(result) if !self.running.is_empty() => {
                add(&mut stats.tool_ms, std::mem::replace(&mut self.running_since, event.time), event.time);
                self.running.retain(|id| Some(id) != result.message.tool_call_id.as_ref());
            }
            Body::StepEnd(_) | Body::TurnEnd(_) => return std::mem::replace(&mut self.shown, stats.clone()) != *stats,
            _ => {}
        }
        false
    }

    fn view(&self) -> Option<View> {
        View::of(&self.shown)
    }
}
