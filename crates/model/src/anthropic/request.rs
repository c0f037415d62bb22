//! From messages to a request.

use remuda_proto::{
    json,
    message::{Block, Message, Replay, Role},
};
use reqwest::{RequestBuilder, header::HeaderValue};
use serde_json::{Value, json};

use crate::{Options, Request};

/// The API has no default. Every current model allows this much.
const DEFAULT_MAX_TOKENS: u32 = 32_000;

pub fn request(post: RequestBuilder, options: &Options, request: &Request) -> RequestBuilder {
    let mut system = Vec::new();
    let mut turns: Vec<(Role, Vec<Value>)> = Vec::new();
    for message in &request.messages {
        let (role, blocks) = match message.role {
            Role::System => {
                system.extend(content(message, options, request));
                continue;
            }
            Role::Tool => (Role::User, vec![tool_result(message, options, request)]),
            role => (role, content(message, options, request)),
        };
        match turns.last_mut() {
            // A reply that was cancelled while the model thought has nothing to give back.
            _ if blocks.iter().all(is_thinking) => {}
            Some((last, earlier)) if *last == role => earlier.extend(blocks),
            _ => turns.push((role, blocks)),
        }
    }

    // Cache breakpoints: after the system prompt, and after the newest two inputs, the older of which is where the
    // last request wrote.
    let inputs = turns.iter_mut().rev().filter(|(role, _)| *role == Role::User).take(2).map(|(_, blocks)| blocks);
    for block in inputs.chain([&mut system]).filter_map(|blocks| blocks.last_mut()) {
        block["cache_control"] = json!({"type": "ephemeral"});
    }

    let max_tokens = options.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS);
    let mut body = json!({"model": options.model, "stream": true, "max_tokens": max_tokens});
    let turn =
        |(role, blocks): (Role, Vec<Value>)| Value::from_iter([("role", json!(role)), ("content", blocks.into())]);
    body["messages"] = turns.into_iter().map(turn).collect();
    if !system.is_empty() {
        body["system"] = system.into();
    }
    if !request.tools.is_empty() {
        let tools = request.tools.iter();
        body["tools"] = tools
            .map(|tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters}))
            .collect();
    }
    options.extra.iter().for_each(|(key, value)| body[key] = value.clone());
    let post = post.header("anthropic-version", "2023-06-01").body(json::encode(&body));
    match options.key.as_deref().and_then(|key| HeaderValue::from_str(key).ok()) {
        Some(mut key) => {
            key.set_sensitive(true);
            post.header("x-api-key", key)
        }
        None => post,
    }
}

fn is_thinking(block: &Value) -> bool {
    block["type"] == "thinking" || block["type"] == "redacted_thinking"
}

fn content(message: &Message, options: &Options, request: &Request) -> Vec<Value> {
    // A signature holds only for the model that made it, and unsigned thinking is refused.
    let seals = match &message.source.replay {
        Some(Replay::Anthropic { seals }) if message.source.model.as_ref() == Some(&options.model) => &seals[..],
        _ => &[],
    };
    let block = |(position, block): (usize, &Block)| match block {
        Block::Reasoning { text } => seals.iter().find(|seal| seal.block == position).map(|seal| {
            if seal.redacted {
                json!({"type": "redacted_thinking", "data": seal.signature})
            } else {
                json!({"type": "thinking", "thinking": text, "signature": seal.signature})
            }
        }),
        Block::ToolCall(call) => {
            let input = crate::arguments(call).unwrap_or_default();
            Some(json!({"type": "tool_use", "id": call_id(&call.id), "name": call.name, "input": input}))
        }
        other => crate::text_of(other).map(|text| json!({"type": "text", "text": text})),
    };
    let images = message.content.iter().filter_map(|block| request.image(block));
    let images = images
        .map(|(kind, data)| json!({"type": "image", "source": {"type": "base64", "media_type": kind, "data": data}}));
    images.chain(message.content.iter().enumerate().filter_map(block)).collect()
}

fn tool_result(message: &Message, options: &Options, request: &Request) -> Value {
    let id = call_id(message.tool_call_id.as_deref().unwrap_or_default());
    let mut result = json!({"type": "tool_result", "tool_use_id": id, "is_error": message.is_error == Some(true)});
    result["content"] = content(message, options, request).into();
    result
}

/// Other providers' ids may hold characters that this API refuses.
fn call_id(id: &str) -> String {
    id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
