//! How full the model's context is, and whether a compaction is due.

use remuda_proto::{
    events::{Body, CompactionRequested, Event},
    projections::ContextPressure,
};
use serde::{Deserialize, Serialize};

use super::{Projection, View, surface::model_message};
use crate::compaction::estimate;

#[derive(Default, Serialize, Deserialize)]
pub struct Pressure {
    pub tokens: ContextPressure,
    pub compaction: Option<CompactionRequested>,
}

impl Projection for Pressure {
    const KEY: &'static str = "contextPressure";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        let (before, tokens) = (self.tokens.clone(), &mut self.tokens);
        tokens.projected_tokens = tokens.projected_tokens.saturating_add(model_message(event).map_or(0, estimate));
        match &event.body {
            Body::ModelContext(context) => tokens.context_window = Some(context.context_window),
            Body::AssistantMessage(reply) => {
                if let Some(total) = reply.usage.map(|usage| usage.total()).filter(|total| *total > 0) {
                    (tokens.pressure_tokens, tokens.projected_tokens) = (Some(total), total);
                }
            }
            Body::CompactionRequested(requested) => self.compaction = Some(requested.clone()),
            Body::CompactionSummary(summary) => {
                tokens.pressure_tokens = None;
                tokens.projected_tokens = tokens.projected_tokens.saturating_sub(summary.shadowed_token_count);
            }
            Body::CompactionEnd(_) | Body::CompactionFailed(_) => self.compaction = None,
            _ => {}
        }
        self.tokens != before
    }

    fn view(&self) -> Option<View> {
        View::of(&self.tokens)
    }
}
