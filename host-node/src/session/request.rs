//! Requests to a model, apart from the session that makes them.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use remuda_log::compaction::estimate;
use remuda_model::{Fault, Model, Request, ToolSpec};
use remuda_proto::{
    BlobId, limits,
    message::{Block, Message, Role, Source, Usage},
    stream::Delta,
};
use remuda_workspace::blobs::Blobs;

/// In base64 they stay within the 32 MB that Anthropic allows a request.
const IMAGE_BYTES: usize = 18 << 20;

/// For a call that was cut short, or whose provider counts nothing.
pub fn estimated(input_tokens: u64, said: Vec<Block>) -> Usage {
    let output_tokens = estimate(&Message::new(Role::Assistant, said, Source::of("model")));
    Usage { input_tokens, output_tokens, ..Usage::default() }
}

/// A call that no tab watches. Returns its text, and what it used.
pub async fn ask_once(model: &Model, messages: Vec<&Message>, tools: &[&ToolSpec]) -> Result<(String, Usage), Fault> {
    let (mut said, input_tokens) = (String::new(), messages.iter().copied().map(estimate).sum());
    let mut hear = |delta: Delta| said.push_str(if let Delta::Text { text, .. } = delta { text } else { "" });
    let completion = model.complete(Request { messages, tools, images: HashMap::new() }, &mut hear).await?;
    let usage = completion.usage.unwrap_or_else(|| estimated(input_tokens, vec![Block::text(&said)]));
    Ok((said, usage))
}

/// The newest images, as far as they fit in a request.
pub async fn images(blobs: &Blobs, messages: &[&Message]) -> Result<HashMap<BlobId, String>, Fault> {
    let blocks = messages.iter().rev().flat_map(|message| &message.content);
    let attached =
        blocks.filter_map(
            |block| if let Block::Image { attachment } = block { Some(&attachment.attachment_id) } else { None },
        );
    let (mut images, mut room) = (HashMap::new(), IMAGE_BYTES);
    for id in attached.take(limits::PROMPT_IMAGES).collect::<Vec<_>>() {
        match blobs.read(id).await {
            Ok(bytes) if bytes.len() > room => break,
            Ok(bytes) => {
                room -= bytes.len();
                images.insert(id.clone(), BASE64_STANDARD.encode(bytes));
            }
            Err(error) if error.is_missing() => {}
            Err(_) => return Err(Fault::new("STORAGE", "an attached image cannot be fetched just now", true)),
        }
    }
    Ok(images)
}
