//! An HTTP server that speaks both provider APIs, for tests, benchmarks and the offline demo. The prompt holds the
//! script, so any host node gets the same reply; see [`script`]. It is as strict as the real providers are.

mod conversation;
mod demo;
mod dialect;
mod play;
pub mod script;

use std::{collections::HashMap, convert::Infallible, io, net::SocketAddr, sync::Arc};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, Path, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::post,
    serve::ListenerExt,
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::mpsc};
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use crate::{conversation::Conversation, dialect::Dialect, script::Action};

/// A request as it arrived.
#[derive(Debug, Clone)]
pub struct Received {
    pub headers: HeaderMap,
    pub body: Value,
    pub prompt: String,
    /// The replies since that prompt.
    pub step: usize,
    /// Unix microseconds.
    pub at: u64,
}

/// How much of each request is kept for [`ScriptedModel::received`].
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Keep {
    #[default]
    Nothing,
    /// Without the body, for long runs.
    Prompts,
    Requests,
}

#[derive(Default)]
struct Shared {
    gates: Mutex<HashMap<String, CancellationToken>>,
    tries: Mutex<HashMap<(String, usize), u32>>,
    keep: Keep,
    received: Mutex<Vec<Received>>,
}

impl Shared {
    fn gate(&self, name: &str) -> CancellationToken {
        self.gates.lock().entry(name.to_owned()).or_default().clone()
    }
}

pub struct ScriptedModel {
    pub address: SocketAddr,
    shared: Arc<Shared>,
    _server: AbortOnDropHandle<io::Result<()>>,
}

impl ScriptedModel {
    pub async fn start(address: SocketAddr, keep: Keep) -> io::Result<Self> {
        let listener = TcpListener::bind(address).await?;
        let address = listener.local_addr()?;
        let shared = Arc::new(Shared { keep, ..Shared::default() });
        let speak =
            |dialect| post(move |State(shared), headers, body| async move { reply(shared, dialect, headers, body) });
        let open =
            |State(shared): State<Arc<Shared>>, Path(name): Path<String>| async move { shared.gate(&name).cancel() };
        let routes = Router::new()
            .route("/v1/chat/completions", speak(Dialect::OpenAi))
            .route("/v1/messages", speak(Dialect::Anthropic))
            .route("/v1/gates/{name}", post(open))
            .layer(DefaultBodyLimit::max(256 << 20))
            .with_state(shared.clone());
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let server = AbortOnDropHandle::new(tokio::spawn(axum::serve(listener, routes).into_future()));
        Ok(Self { address, shared, _server: server })
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// Lets every reply pass this gate, now and later.
    pub fn open(&self, gate: &str) {
        self.shared.gate(gate).cancel();
    }

    pub fn received(&self) -> Vec<Received> {
        self.shared.received.lock().clone()
    }
}

/// Unix microseconds, which is what stamped words carry.
pub fn micros() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as u64)
}

fn reply(shared: Arc<Shared>, dialect: Dialect, headers: HeaderMap, body: Bytes) -> Response {
    let at = micros();
    let refuse = |status: u16, message: &str| {
        let body = json!({"error": {"type": "scripted_error", "message": message}}).to_string();
        (StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST), [("content-type", "application/json")], body)
    };
    let request: Value = serde_json::from_slice(&body).unwrap_or_default();
    let conversation = Conversation::read(dialect, &request);
    if shared.keep != Keep::Nothing {
        let prompt = conversation.iter().filter(|read| read.errand.is_none()).map(|read| read.prompt.clone()).collect();
        let (step, body) = (
            conversation.as_ref().map_or(0, |read| read.step),
            if shared.keep == Keep::Requests { request } else { Value::Null },
        );
        shared.received.lock().push(Received { headers, body, prompt, step, at });
    }
    let (conversation, mut acts) = match conversation.and_then(|read| script::acts(&read).map(|acts| (read, acts))) {
        Ok(script) => script,
        Err(reason) => return refuse(400, &reason).into_response(),
    };

    if acts.iter().any(|act| act.times.is_some()) {
        let mut tries = shared.tries.lock();
        let earlier = tries.entry((conversation.prompt, conversation.step)).or_default();
        acts.retain(|act| act.times.is_none_or(|times| *earlier < times));
        *earlier += 1;
    }
    if let Some(Action::Fail { fail, message, retry_after }) = acts.first().map(|act| &act.action) {
        let wait = retry_after.map(|seconds| [("retry-after", seconds.to_string())]);
        return (wait, refuse(*fail, message.as_deref().unwrap_or("scripted failure"))).into_response();
    }
    let (sender, receiver) = mpsc::channel(16);
    tokio::spawn(play::play(shared, dialect, acts, body.len() / 4, sender));
    let events = Body::from_stream(ReceiverStream::new(receiver).map(Ok::<Bytes, Infallible>));
    ([("content-type", "text/event-stream")], events).into_response()
}
