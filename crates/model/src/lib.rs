//! Model providers behind one streaming interface.

mod anthropic;
mod blocks;
mod catalog;
mod failure;
mod observe;
mod openai;
mod text;

use std::{borrow::Cow, collections::HashMap, num::NonZeroUsize, sync::Arc, time::Duration};

pub use catalog::Catalog;
pub use failure::Fault;
use remuda_egress::Guard;
use remuda_proto::{
    BlobId,
    events::ModelRef,
    limits,
    message::{Block, Message, Replay, Usage},
    stream::{Delta, FinishReason},
};
use serde::Serialize;
use serde_json::Value;
use sse_core::{SseDecoder, SseEvent};
use url::Url;

use crate::{blocks::Blocks, observe::Observation};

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
    /// The name that sessions choose it by, together with `model`.
    pub provider: String,
    pub api: Api,
    pub url: Url,
    pub model: String,
    pub key: Option<String>,
    /// The longest reply, in tokens. Unset, an OpenAI-style provider chooses.
    pub max_tokens: Option<u32>,
    pub context_window: u64,
    /// Further fields of every request, such as a provider's switch for reasoning.
    pub extra: serde_json::Map<String, Value>,
    /// How long the provider may send nothing.
    pub stall_timeout: Duration,
}

#[derive(Clone)]
pub struct Model {
    options: Arc<Options>,
    /// Or why the model cannot be used.
    http: Result<reqwest::Client, Arc<str>>,
}

pub struct Request<'a> {
    pub messages: Vec<&'a Message>,
    pub tools: &'a [&'a ToolSpec],
    /// In base64. An image that is not here is sent as a note that names its file.
    pub images: HashMap<BlobId, String>,
}

impl Request<'_> {
    /// The media type and the data of an image that the model is to see.
    fn image<'a>(&'a self, block: &'a Block) -> Option<(&'a str, &'a str)> {
        let Block::Image { attachment } = block else { return None };
        Some((attachment.media_type.as_deref()?, self.images.get(&attachment.attachment_id)?))
    }
}

/// A block as text, if it has any for the model. An attachment becomes a note that says where the tools find it.
fn text_of(block: &Block) -> Option<Cow<'_, str>> {
    match block {
        // Anthropic refuses a block of white space alone.
        Block::Text { text } if !text.trim().is_empty() => Some(text.into()),
        Block::Image { attachment } | Block::File { attachment } => {
            let name = attachment.name.as_deref().unwrap_or("unnamed");
            Some(format!("<attachment name={name:?} path={:?}/>", attachment.attachment_id.path()).into())
        }
        _ => None,
    }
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

fn client(options: &Options) -> reqwest::ClientBuilder {
    reqwest::Client::builder()
        .user_agent(concat!("remuda/", env!("CARGO_PKG_VERSION")))
        // A redirect would carry the key to an address that nobody named.
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(options.stall_timeout)
}

impl Model {
    /// The operator's model, which may be anywhere.
    pub fn new(options: Options) -> reqwest::Result<Self> {
        let http = client(&options).build()?;
        Ok(Self::with(options, Ok(http)))
    }

    /// A tenant's model, which must pass the guard. If it does not, each call says so.
    pub fn guarded(options: Options, guard: &Arc<Guard>) -> Self {
        let http = guard.confine(client(&options), &options.url).map_err(|refusal| refusal.to_string());
        let http = http.and_then(|builder| builder.build().map_err(|error| error.to_string()));
        Self::with(options, http.map_err(Arc::from))
    }

    pub fn unusable(options: Options, reason: &str) -> Self {
        Self::with(options, Err(reason.into()))
    }

    fn with(mut options: Options, http: Result<reqwest::Client, Arc<str>>) -> Self {
        // People paste the base URL with or without a slash, or the whole endpoint.
        let base = options.url.path().trim_end_matches('/').trim_end_matches(options.api.path()).to_owned();
        options.url.set_path(&(base + options.api.path()));
        Self { options: Arc::new(options), http }
    }

    /// Another model at the same provider, over the same connections.
    pub fn sibling(&self, model: String, context_window: u64, max_tokens: Option<u32>) -> Self {
        let options = Options { model, context_window, max_tokens, ..Options::clone(&self.options) };
        Self { options: Arc::new(options), http: self.http.clone() }
    }

    pub fn url(&self) -> &Url {
        &self.options.url
    }

    pub fn reference(&self) -> ModelRef {
        ModelRef { provider: self.options.provider.clone(), model: self.options.model.clone() }
    }

    pub fn context_window(&self) -> u64 {
        self.options.context_window
    }

    /// Streams one reply into `sink`. Dropping the future ends the request.
    pub async fn complete(
        &self,
        mut request: Request<'_>,
        sink: &mut (dyn FnMut(Delta) + Send),
    ) -> Result<Completion, Fault> {
        let mut observation = Observation::begin(&self.options);
        let sink = &mut |delta: Delta| {
            observation.hear();
            sink(delta);
        };
        let mut result = self.stream(&request, Blocks::new(sink)).await;
        // A model that takes no images would refuse every later request of the session too.
        if !request.images.is_empty() && result.as_ref().is_err_and(Fault::is_about_images) {
            request.images.clear();
            result = self.stream(&request, Blocks::new(sink)).await;
        }
        observation.end(&result);
        result.map_err(|fault| fault.without(self.options.key.as_deref()))
    }

    async fn stream(&self, request: &Request<'_>, mut blocks: Blocks<'_>) -> Result<Completion, Fault> {
        let http = self.http.as_ref().map_err(|reason| Fault::unusable(reason))?;
        let post = http.post(self.options.url.clone()).header("content-type", "application/json");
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
