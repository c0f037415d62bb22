//! From a response's events to deltas.

use remuda_proto::{
    message::{Replay, Usage},
    stream::FinishReason,
};
use serde::{Deserialize, de::IgnoredAny};

use super::{REASONING, REASONING_CONTENT};
use crate::{
    Completion, Decoder, Fault,
    blocks::{Blocks, Kind},
    text::Text,
};

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<Counts>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    delta: Option<Piece<'a>>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Piece<'a> {
    content: Option<Text<'a>>,
    refusal: Option<Text<'a>>,
    reasoning_content: Option<Text<'a>>,
    reasoning: Option<Text<'a>>,
    tool_calls: Option<Vec<CallPiece<'a>>>,
}

#[derive(Deserialize)]
struct CallPiece<'a> {
    index: Option<u64>,
    id: Option<String>,
    #[serde(borrow)]
    function: Option<Function<'a>>,
}

#[derive(Default, Deserialize)]
struct Function<'a> {
    name: Option<String>,
    #[serde(borrow)]
    arguments: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    /// DeepSeek's name for `cached_tokens`.
    prompt_cache_hit_tokens: Option<u64>,
    prompt_tokens_details: Option<Details>,
}

#[derive(Deserialize)]
struct Details {
    cached_tokens: Option<u64>,
}

struct OpenCall {
    index: Option<u64>,
    id: String,
    block: usize,
}

#[derive(Default)]
pub struct Stream {
    calls: Vec<OpenCall>,
    reasoning_field: Option<&'static str>,
    reason: Option<FinishReason>,
    usage: Option<Usage>,
}

impl Stream {
    fn piece(&mut self, piece: Piece, blocks: &mut Blocks) -> Result<(), Fault> {
        // Some servers send the same reasoning under both names.
        let reasoning = [(REASONING_CONTENT, piece.reasoning_content), (REASONING, piece.reasoning)];
        if let Some((field, Some(text))) =
            reasoning.iter().find(|(_, text)| text.as_ref().is_some_and(|t| !t.is_empty()))
        {
            self.reasoning_field = Some(field);
            blocks.prose(Kind::Reasoning, text)?;
        }
        for text in [piece.content, piece.refusal].iter().flatten() {
            blocks.prose(Kind::Text, text)?;
        }
        for CallPiece { index, id, function } in piece.tool_calls.into_iter().flatten() {
            let (id, Function { name, arguments }) = (id.unwrap_or_default(), function.unwrap_or_default());
            // Some servers give every call the index 0, so a new id begins a call too.
            let open = self.calls.iter().rfind(|call| call.index == index && (id.is_empty() || call.id == id));
            let block = match open {
                Some(call) => call.block,
                None => {
                    let block = blocks.begin_call(&id, &name.unwrap_or_default())?;
                    self.calls.push(OpenCall { index, id, block });
                    block
                }
            };
            blocks.write(Kind::Arguments, block, &arguments.unwrap_or_default())?;
        }
        Ok(())
    }
}

impl Decoder for Stream {
    fn event(&mut self, data: &str, blocks: &mut Blocks) -> Result<bool, Fault> {
        if data.trim_ascii() == "[DONE]" {
            self.reason.get_or_insert(FinishReason::Stop);
            return Ok(true);
        }
        let event: Event = serde_json::from_str(data)?;
        if event.error.is_some() {
            return Err(Fault::from_body(None, data));
        }
        if let Some(counts) = event.usage {
            let cached = counts.prompt_cache_hit_tokens.or(counts.prompt_tokens_details.and_then(|d| d.cached_tokens));
            self.usage = Some(Usage {
                input_tokens: counts.prompt_tokens.unwrap_or(0).saturating_sub(cached.unwrap_or(0)),
                output_tokens: counts.completion_tokens.unwrap_or(0),
                cache_read_tokens: cached,
                cache_write_tokens: None,
            });
        }
        let Some(choice) = event.choices.into_iter().flatten().next() else { return Ok(false) };
        self.piece(choice.delta.unwrap_or_default(), blocks)?;
        match choice.finish_reason.as_deref() {
            None | Some("") => {}
            Some("length") => self.reason = Some(FinishReason::MaxTokens),
            Some("content_filter") => return Err(Fault::refused()),
            Some("error" | "aborted" | "insufficient_system_resource") => return Err(Fault::cut_off()),
            Some(_) => self.reason = Some(FinishReason::Stop),
        }
        Ok(false)
    }

    fn finish(&mut self) -> Option<Completion> {
        let replay = self.reasoning_field.map(|field| Replay::Openai { field: field.to_owned() });
        Some(Completion { reason: self.reason.take()?, usage: self.usage, replay })
    }
}
