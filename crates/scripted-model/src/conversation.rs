//! Reads a request, and refuses what a real provider would.

use serde_json::Value;

use crate::dialect::{Dialect, signature};

const TITLE: &str = "A scripted session";

#[derive(Default)]
pub struct Conversation {
    /// The newest user text that is not injected context, which is wrapped in a tag.
    pub prompt: String,
    /// The replies since that prompt.
    pub step: usize,
    /// The fixed answer, if the request is for a title or a summary.
    pub errand: Option<&'static str>,
    unanswered: Vec<String>,
    /// dsh does not tag the context that it injects, so only its scripts count as prompts.
    from_dsh: bool,
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn require(holds: bool, rule: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

impl Conversation {
    pub fn read(dialect: Dialect, request: &Value) -> Result<Self, String> {
        let messages = list(&request["messages"]);
        require(messages.last().is_some_and(|last| last["role"] != "assistant"), "the last message must be an input")?;
        require(dialect == Dialect::OpenAi || request["max_tokens"].is_u64(), "max_tokens is required")?;
        // A model named like `scripted-20000` has a context of that many bytes, and one with `blind` takes no images.
        let (model, sent) = (text(&request["model"]), || request["messages"].to_string());
        let most = model.strip_prefix("scripted-").and_then(|bytes| bytes.parse::<usize>().ok());
        require(most.is_none_or(|most| sent().len() <= most), "this model's maximum context length is exceeded")?;
        require(!model.contains("blind") || !sent().contains("base64"), "this model takes no image input")?;
        let mut this =
            Self { from_dsh: dialect == Dialect::Anthropic && model.starts_with("deepseek-"), ..Self::default() };
        for message in messages {
            match text(&message["role"]) {
                "tool" => this.answer(&message["tool_call_id"])?,
                "assistant" => this.reply(message, model)?,
                "user" => this.input(&message["content"])?,
                _ => {}
            }
        }
        if this.from_dsh && list(&request["tools"]).is_empty() {
            this.errand = Some(TITLE);
        }
        this.settled()?;
        Ok(this)
    }

    fn settled(&self) -> Result<(), String> {
        require(self.unanswered.is_empty(), "each tool call must be followed by its result")
    }

    fn answer(&mut self, id: &Value) -> Result<(), String> {
        let position = self.unanswered.iter().position(|call| call == id).ok_or("a tool result has no call")?;
        self.unanswered.remove(position);
        Ok(())
    }

    fn input(&mut self, content: &Value) -> Result<(), String> {
        if let Some(said) = content.as_str() {
            return self.said(said);
        }
        list(content).iter().try_for_each(|block| match text(&block["type"]) {
            "tool_result" => self.answer(&block["tool_use_id"]),
            "text" => self.said(text(&block["text"])),
            _ => Ok(()),
        })
    }

    fn said(&mut self, said: &str) -> Result<(), String> {
        if said.starts_with(crate::script::PREFIX) || !(self.from_dsh || said.starts_with('<')) {
            (self.prompt, self.step) = (said.to_owned(), 0);
        }
        if said.starts_with("<compact-checkpoint>") {
            // The script is gone with the prompt, so the turn just ends.
            (self.prompt, self.step) = (format!("{}[]", crate::script::PREFIX), 0);
        }
        let errands = [("<title-request>", TITLE), ("<compaction-request>", "A scripted summary.")];
        self.errand = errands.into_iter().find_map(|(tag, answer)| said.starts_with(tag).then_some(answer));
        require(!said.trim().is_empty(), "text must not be empty")?;
        self.settled()
    }

    fn reply(&mut self, message: &Value, model: &str) -> Result<(), String> {
        self.settled()?;
        self.step += 1;
        for call in list(&message["tool_calls"]) {
            let arguments = serde_json::from_str::<Value>(text(&call["function"]["arguments"]));
            require(arguments.is_ok(), "a tool call's arguments must be JSON")?;
            let reasoned = message["reasoning_content"].is_string();
            require(reasoned || !model.contains("deepseek"), "reasoning_content must be passed back")?;
            self.unanswered.push(text(&call["id"]).to_owned());
        }
        for block in list(&message["content"]) {
            match text(&block["type"]) {
                "tool_use" => self.unanswered.push(text(&block["id"]).to_owned()),
                "thinking" => require(block["signature"] == signature(text(&block["thinking"])), "bad signature")?,
                _ => {}
            }
        }
        Ok(())
    }
}
