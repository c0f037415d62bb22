//! Model providers behind one streaming interface.

mod anthropic;
mod blocks;
mod failure;
mod openai;
mod text;

use std::{num::NonZeroUsize, sync::Arc, time::Duration};

pub use failure::Fault;
use remuda_proto::{
    limits,
    message::{Message, Replay, Usage},
    stream::{Delta, FinishReason},
};
use serde::Serialize;
use serde_json::Value;
use sse_core::{SseDecoder, SseEvent};
use url::Url;

use crate::blocks::Blocks;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const EVENT_BYTES: NonZeroUsize = NonZeroUsize::new(4 * limits::REPLY_BYTES).unwrap();

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Api {
    OpenAi,
    Anthropic,
}

impl Api {
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
        }
    }

    fn path(self) -> &'static str {
        match self {
            Self::OpenAi => "/chat/completions",
            Self::Anthropic => "/messages",
        }
    }
}

#[derive(Clone)]
pub struct Options {
    pub api: Api,
    pub url: Url,
    pub model: String,
    pub key: Option<String>,
    /// The longest reply, in tokens. Unset, an OpenAI-style provider chooses.
    pub max_tokens: Option<u32>,
    /// How long the provider may send nothing.
    pub stall_timeout: Duration,
}

#[derive(Clone)]
pub struct Model {
    options: Arc<Options>,
    http: reqwest::Client,
}

pub struct Request<'a> {
    pub messages: Vec<&'a Message>,
    pub tools: &'a [ToolSpec],
}

#[derive(Serialize)]
pub struct ToolSpec {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: Value,
}

/// How a whole reply ended.
#[derive(Debug, PartialEq)]
pub struct Completion {
    pub reason: FinishReason,
    pub usage: Option<Usage>,
    pub replay: Option<Replay>,
}

/// Turns one API's events into deltas.
trait Decoder: Send {
    /// Returns whether the stream is over.
    fn event(&mut self, data: &str, blocks: &mut Blocks) -> Result<bool, Fault>;
    /// `None` if the provider never said that the reply was whole.
    fn finish(&mut self) -> Option<Completion>;
}

impl Model {
    pub fn new(mut options: Options) -> reqwest::Result<Self> {
        // People paste the base URL with or without a slash, or the whole endpoint.
        let base = options.url.path().trim_end_matches('/').trim_end_matches(options.api.path()).to_owned();
        options.url.set_path(&(base + options.api.path()));
        let http = reqwest::Client::builder()
            .user_agent(concat!("remuda/", env!("CARGO_PKG_VERSION")))
            // A redirect would carry the key to an address that the operator did not name.
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(options.stall_timeout);
        Ok(Self { options: Arc::new(options), http: http.build()? })
    }

    pub fn provider(&self) -> &'static str {
        self.options.api.name()
    }

    pub fn name(&self) -> &str {
        &self.options.model
    }

    /// Streams one reply into `sink`. Dropping the future ends the request.
    pub async fn complete(
        &self,
        request: &Request<'_>,
        sink: &mut (dyn FnMut(Delta) + Send),
    ) -> Result<Completion, Fault> {
        self.stream(request, Blocks::new(sink)).await.map_err(|fault| fault.without(self.options.key.as_deref()))
    }

    async fn stream(&self, request: &Request<'_>, mut blocks: Blocks<'_>) -> Result<Completion, Fault> {
        let post = self.http.post(self.options.url.clone()).header("content-type", "application/json");
        let (post, mut decoder): (_, Box<dyn Decoder>) = match self.options.api {
            Api::OpenAi => (openai::request(post, &self.options, request), Box::<openai::Stream>::default()),
            Api::Anthropic => (anthropic::request(post, &self.options, request), Box::<anthropic::Stream>::default()),
        };
        let mut response = post.header("accept", "text/event-stream").send().await?;
        let is_json = |kind: &reqwest::header::HeaderValue| kind.as_bytes().starts_with(b"application/json");
        if !response.status().is_success() || response.headers().get("content-type").is_some_and(is_json) {
            return Err(Fault::from_response(response).await);
        }

        let (mut events, mut over) = (SseDecoder::with_limit(EVENT_BYTES), false);
        while !over && let Some(mut bytes) = response.chunk().await? {
            while !over && let Some(event) = events.next(&mut bytes) {
                if let SseEvent::Message(event) = event.map_err(|_| Fault::too_long())?
                    && !event.data.trim_ascii().is_empty()
                {
                    over = decoder.event(&event.data, &mut blocks)?;
                }
            }
        }
        let mut completion = decoder.finish().ok_or_else(Fault::cut_off)?;
        // Some servers say `stop` although they called tools.
        if blocks.finish() && completion.reason == FinishReason::Stop {
            completion.reason = FinishReason::ToolCalls;
        }
        Ok(completion)
    }
}

/// A call's arguments, if they are a JSON object.
fn arguments(call: &remuda_proto::message::ToolUse) -> Option<serde_json::Map<String, Value>> {
    serde_json::from_str(&call.arguments).ok()
}
