//! Writes a reply as either API's events.

use std::{
    fmt::Write,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    OpenAi,
    Anthropic,
}

/// Depends on the thinking, so that one that comes back altered is caught.
pub fn signature(thinking: &str) -> String {
    format!("signed-{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(thinking))
}

enum Open {
    Text,
    Thinking(String),
    Call,
}

pub struct Events {
    dialect: Dialect,
    /// What is not yet sent.
    pub buffer: String,
    open: Option<Open>,
    blocks: usize,
    calls: usize,
    input_tokens: usize,
    output_tokens: usize,
}

impl Events {
    pub fn begin(dialect: Dialect, input_tokens: usize) -> Self {
        let mut this =
            Self { dialect, buffer: String::new(), open: None, blocks: 0, calls: 0, input_tokens, output_tokens: 0 };
        match dialect {
            Dialect::OpenAi => this.choice(r#"{"role":"assistant","content":""}"#, "null"),
            Dialect::Anthropic => {
                let usage = json!({"input_tokens": input_tokens, "output_tokens": 1});
                let message =
                    json!({"id": "msg_1", "type": "message", "role": "assistant", "content": [], "usage": usage});
                this.event("message_start", json!({"message": message}));
            }
        }
        this
    }

    pub fn text(&mut self, text: &str) {
        self.output_tokens += 1;
        if self.dialect == Dialect::OpenAi {
            return self.choice(&format!(r#"{{"content":{}}}"#, json!(text)), "null");
        }
        if !matches!(self.open, Some(Open::Text)) {
            self.start(Open::Text, json!({"type": "text", "text": ""}));
        }
        self.delta(json!({"type": "text_delta", "text": text}));
    }

    pub fn thinking(&mut self, text: &str) {
        self.output_tokens += 1;
        if self.dialect == Dialect::OpenAi {
            return self.choice(&json!({"content": null, "reasoning_content": text}).to_string(), "null");
        }
        match &mut self.open {
            Some(Open::Thinking(whole)) => whole.push_str(text),
            _ => self.start(Open::Thinking(text.to_owned()), json!({"type": "thinking", "thinking": ""})),
        }
        self.delta(json!({"type": "thinking_delta", "thinking": text}));
    }

    pub fn call(&mut self, name: &str, arguments: &str) {
        let (index, id) = (self.calls, format!("call_{}_{}", crate::micros(), self.calls));
        self.calls += 1;
        self.output_tokens += 1;
        let (first, second) = arguments.split_at(arguments.floor_char_boundary(arguments.len() / 2));
        if self.dialect == Dialect::OpenAi {
            let head =
                json!({"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": first}});
            for piece in [head, json!({"index": index, "function": {"arguments": second}})] {
                self.choice(&json!({"tool_calls": [piece]}).to_string(), "null");
            }
        } else {
            self.start(Open::Call, json!({"type": "tool_use", "id": id, "name": name, "input": {}}));
            for piece in [first, second] {
                self.delta(json!({"type": "input_json_delta", "partial_json": piece}));
            }
        }
    }

    pub fn end(&mut self) {
        if self.dialect == Dialect::OpenAi {
            self.choice("{}", if self.calls > 0 { r#""tool_calls""# } else { r#""stop""# });
            let usage = json!({"prompt_tokens": self.input_tokens, "completion_tokens": self.output_tokens});
            let _ = write!(self.buffer, "data: {}\n\ndata: [DONE]\n\n", json!({"choices": [], "usage": usage}));
        } else {
            self.stop();
            let reason = if self.calls > 0 { "tool_use" } else { "end_turn" };
            let usage = json!({"output_tokens": self.output_tokens});
            self.event("message_delta", json!({"delta": {"stop_reason": reason}, "usage": usage}));
            self.event("message_stop", json!({}));
        }
    }

    /// With the fields that a real provider repeats on every token, so that benchmarks pay to parse them.
    fn choice(&mut self, delta: &str, finish: &str) {
        let head =
            r#""id":"chatcmpl-scripted","object":"chat.completion.chunk","created":1800000000,"model":"scripted""#;
        let choice = format_args!(r#"{{"index":0,"delta":{delta},"logprobs":null,"finish_reason":{finish}}}"#);
        let _ = write!(self.buffer, "data: {{{head},\"choices\":[{choice}]}}\n\n");
    }

    fn event(&mut self, name: &str, mut data: Value) {
        data["type"] = name.into();
        let _ = write!(self.buffer, "event: {name}\ndata: {data}\n\n");
    }

    fn start(&mut self, open: Open, block: Value) {
        self.stop();
        self.event("content_block_start", json!({"index": self.blocks, "content_block": block}));
        self.open = Some(open);
    }

    fn delta(&mut self, delta: Value) {
        self.event("content_block_delta", json!({"index": self.blocks, "delta": delta}));
    }

    fn stop(&mut self) {
        let Some(open) = self.open.take() else { return };
        if let Open::Thinking(thinking) = open {
            self.delta(json!({"type": "signature_delta", "signature": signature(&thinking)}));
        }
        self.event("content_block_stop", json!({"index": self.blocks}));
        self.blocks += 1;
    }
}
