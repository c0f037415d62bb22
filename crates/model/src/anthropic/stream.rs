//! From a response's events to deltas.

use std::{borrow::Cow, collections::HashMap};

use remuda_proto::{
    message::{Replay, Seal, Usage},
    stream::FinishReason,
};
use serde::Deserialize;

use crate::{
    Completion, Decoder, Fault,
    blocks::{Blocks, Kind},
    text::Text,
};

/// All kinds of event in one struct: a tagged enum would buffer each one, and refuse half of a surrogate pair.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Cow<'a, str>,
    index: u64,
    #[serde(alias = "content_block", alias = "message")]
    delta: Piece<'a>,
    usage: Option<Counts>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Piece<'a> {
    #[serde(borrow)]
    r#type: Cow<'a, str>,
    id: String,
    name: String,
    text: Text<'a>,
    thinking: Text<'a>,
    partial_json: Text<'a>,
    #[serde(alias = "data")]
    signature: String,
    stop_reason: Option<String>,
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct Counts {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
}

#[derive(Default)]
pub struct Stream {
    /// Our positions of the provider's thinking and tool blocks.
    positions: HashMap<u64, usize>,
    seals: Vec<Seal>,
    reason: Option<FinishReason>,
    usage: Option<Usage>,
}

impl Stream {
    fn piece(&mut self, index: u64, piece: Piece, blocks: &mut Blocks) -> Result<(), Fault> {
        match (&*piece.r#type, self.positions.get(&index).copied()) {
            ("text" | "text_delta", _) => blocks.prose(Kind::Text, &piece.text)?,
            (kind @ ("thinking" | "redacted_thinking"), _) => {
                let block = blocks.begin_reasoning()?;
                self.positions.insert(index, block);
                self.seals.push(Seal { block, signature: piece.signature, redacted: kind != "thinking" });
                blocks.prose(Kind::Reasoning, &piece.thinking)?;
            }
            ("tool_use", _) => drop(self.positions.insert(index, blocks.begin_call(&piece.id, &piece.name)?)),
            ("thinking_delta", _) => blocks.prose(Kind::Reasoning, &piece.thinking)?,
            ("input_json_delta", Some(block)) => blocks.write(Kind::Arguments, block, &piece.partial_json)?,
            ("signature_delta", Some(block)) => {
                if let Some(seal) = self.seals.iter_mut().find(|seal| seal.block == block) {
                    seal.signature = piece.signature;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Counts are cumulative, and each event gives only some of them.
    fn count(&mut self, counts: Counts) {
        let usage = self.usage.get_or_insert_default();
        usage.input_tokens = counts.input_tokens.unwrap_or(0).max(usage.input_tokens);
        usage.output_tokens = counts.output_tokens.unwrap_or(usage.output_tokens);
        usage.cache_read_tokens = counts.cache_read_input_tokens.max(usage.cache_read_tokens);
        usage.cache_write_tokens = counts.cache_creation_input_tokens.max(usage.cache_write_tokens);
    }
}

impl Decoder for Stream {
    fn event(&mut self, data: &str, blocks: &mut Blocks) -> Result<bool, Fault> {
        let mut event: Event = serde_json::from_str(data)?;
        if let Some(counts) = event.usage.or(event.delta.usage.take()) {
            self.count(counts);
        }
        match &*event.r#type {
            "content_block_start" | "content_block_delta" => self.piece(event.index, event.delta, blocks)?,
            "message_delta" => match event.delta.stop_reason.as_deref() {
                None => {}
                Some("max_tokens" | "model_context_window_exceeded") => self.reason = Some(FinishReason::MaxTokens),
                Some("refusal") => return Err(Fault::refused()),
                Some(_) => self.reason = Some(FinishReason::Stop),
            },
            "message_stop" => return Ok(true),
            "error" => return Err(Fault::from_body(None, data)),
            _ => {}
        }
        Ok(false)
    }

    fn finish(&mut self) -> Option<Completion> {
        let seals = std::mem::take(&mut self.seals);
        let replay = (!seals.is_empty()).then_some(Replay::Anthropic { seals });
        Some(Completion { reason: self.reason.take()?, usage: self.usage, replay })
    }
}
