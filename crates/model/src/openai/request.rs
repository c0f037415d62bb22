//! From messages to a request.

use remuda_proto::{
    json,
    message::{Block, Message, Replay, Role},
};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::{REASONING, REASONING_CONTENT};
use crate::{Options, Request};

pub fn request(post: RequestBuilder, options: &Options, request: &Request) -> RequestBuilder {
    let messages: Vec<_> = request.messages.iter().filter_map(|message| encode(message, options, request)).collect();
    let mut body = json!({"model": options.model, "stream": true, "stream_options": {"include_usage": true}});
    body["messages"] = messages.into();
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect();
    }
    if let Some(most) = options.max_tokens {
        // OpenAI's reasoning models refuse the old name, which is the only one that many other servers know.
        let renamed = options.url.host_str().is_some_and(|host| host.contains("openai."));
        body[if renamed { "max_completion_tokens" } else { "max_tokens" }] = most.into();
    }
    options.extra.iter().for_each(|(key, value)| body[key] = value.clone());
    let post = post.body(json::encode(&body));
    match &options.key {
        Some(key) => post.bearer_auth(key),
        None => post,
    }
}

fn encode(message: &Message, options: &Options, request: &Request) -> Option<Value> {
    let mut encoded = json!({"role": message.role});
    let text = message.content.iter().filter_map(crate::text_of).collect::<Vec<_>>().join("\n\n");
    match message.role {
        Role::System | Role::User => {}
        Role::Tool => encoded["tool_call_id"] = message.tool_call_id.clone().into(),
        Role::Assistant => {
            let calls: Vec<_> = message
                .tool_calls()
                .map(|call| {
                    // Servers parse the arguments of past calls, and refuse the whole request if they cannot.
                    let arguments = if crate::arguments(call).is_some() { call.arguments.as_str() } else { "{}" };
                    json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}})
                })
                .collect();
            if calls.is_empty() && text.is_empty() {
                return None;
            }
            if !calls.is_empty() {
                encoded["tool_calls"] = calls.into();
            }
            if let Some(field) = reasoning_field(message, options) {
                let reasoning = message.content.iter().filter_map(|block| match block {
                    Block::Reasoning { text } => Some(text.as_str()),
                    _ => None,
                });
                encoded[field] = reasoning.collect::<String>().into();
            }
        }
    }
    let images = message.content.iter().filter_map(|block| request.image(block));
    let images: Vec<_> = images
        .map(|(kind, data)| json!({"type": "image_url", "image_url": {"url": format!("data:{kind};base64,{data}")}}))
        .collect();
    encoded["content"] = if images.is_empty() {
        text.into()
    } else {
        [json!({"type": "text", "text": text})].into_iter().chain(images).collect()
    };
    Some(encoded)
}

/// Reasoning goes back to the model that wrote it, in the field that it came in. DeepSeek wants the field on every
/// reply of a conversation with tools, even an empty one or another model's.
fn reasoning_field(message: &Message, options: &Options) -> Option<&'static str> {
    match &message.source.replay {
        Some(Replay::Openai { field }) if message.source.model.as_ref() == Some(&options.model) => {
            Some(if field == REASONING { REASONING } else { REASONING_CONTENT })
        }
        _ => options.model.to_lowercase().contains("deepseek").then_some(REASONING_CONTENT),
    }
}
