//! The tokens that the session has used.

use remuda_proto::{
    events::{Body, Event},
    projections::TokenUsage,
};
use serde::{Deserialize, Serialize};

use super::{Projection, View};

#[derive(Default, Serialize, Deserialize)]
pub struct Totals(TokenUsage);

impl Projection for Totals {
    const KEY: &'static str = "tokenUsage";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        let usage = match &event.body {
            Body::AssistantMessage(reply) => reply.usage,
            Body::CompactionSummary(summary) => summary.usage,
            _ => None,
        };
        let Some(usage) = usage else { return false };
        for (total, tokens) in [
            (&mut self.0.uncached_input_tokens, usage.input_tokens),
            (&mut self.0.output_tokens, usage.output_tokens),
            (&mut self.0.cache_read_tokens, usage.cache_read_tokens.unwrap_or(0)),
            (&mut self.0.cache_write_tokens, usage.cache_write_tokens.unwrap_or(0)),
        ] {
            *total = total.saturating_add(tokens);
        }
        usage.total() > 0
    }

    fn view(&self) -> Option<View> {
        View::of(&self.0)
    }
}
