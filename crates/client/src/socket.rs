//! The socket that carries streams.

use std::{
    collections::HashMap,
    marker::PhantomData,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use futures_util::{SinkExt, StreamExt};
use remuda_proto::{
    catalog::Stream,
    json::{self, Object},
};
use reqwest::{Method, StatusCode, Upgraded};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use tokio::sync::mpsc;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};

use crate::{Client, Error, payload, refusal};

/// When this many of a stream's items wait to be read, the socket stops reading.
const UNREAD_ITEMS: usize = 1 << 16;

/// The server pings every two seconds, so this long without a word means that the connection is dead.
const SILENCE: std::time::Duration = std::time::Duration::from_secs(15);

/// `Ok(None)` is a stream's orderly end.
type Item = Result<Option<Box<RawValue>>, Error>;

enum Order {
    Open { id: String, frame: Vec<u8>, items: mpsc::Sender<Item> },
    Cancel { id: String },
}

/// The connection closes when this and all its streams are dropped.
#[derive(Clone)]
pub struct Socket {
    orders: mpsc::UnboundedSender<Order>,
    opened: Arc<AtomicU64>,
}

/// One stream. Dropping it cancels the stream.
pub struct Items<T> {
    id: String,
    items: mpsc::Receiver<Item>,
    orders: mpsc::UnboundedSender<Order>,
    item: PhantomData<fn() -> T>,
}

impl Client {
    pub async fn socket(&self) -> Result<Socket, Error> {
        let (orders, inbox) = mpsc::unbounded_channel();
        tokio::spawn(run(self.websocket().await?, inbox));
        Ok(Socket { orders, opened: Arc::default() })
    }

    /// The bare WebSocket, for a caller that writes its own frames.
    pub async fn websocket(&self) -> Result<WebSocketStream<Upgraded>, Error> {
        let request =
            self.request(Method::GET, "remote.mux").header("connection", "upgrade").header("upgrade", "websocket");
        let response =
            request.header("sec-websocket-version", "13").header("sec-websocket-key", generate_key()).send().await?;
        if response.status() != StatusCode::SWITCHING_PROTOCOLS {
            return Err(refusal(response).await);
        }
        let config = WebSocketConfig::default().read_buffer_size(4096);
        Ok(WebSocketStream::from_raw_socket(response.upgrade().await?, Role::Client, Some(config)).await)
    }
}

impl Socket {
    pub fn open<S: Stream>(&self, args: &S) -> Items<S::Output> {
        self.open_named(S::NAME, args)
    }

    /// Like [`Self::open`], for any endpoint and with any types.
    pub fn open_named<T>(&self, endpoint: &str, args: &impl Serialize) -> Items<T> {
        let id = self.opened.fetch_add(1, Ordering::Relaxed).to_string();
        let frame = Object::typed("open").field("streamId", &id).field("endpoint", endpoint);
        let frame = frame.raw("payload", &payload("request", args)).finish().into();
        let (sender, items) = mpsc::channel(UNREAD_ITEMS);
        // On a closed socket the sender is dropped, and the first read says so.
        let _ = self.orders.send(Order::Open { id: id.clone(), frame, items: sender });
        Items { id, items, orders: self.orders.clone(), item: PhantomData }
    }
}

impl<T: DeserializeOwned> Items<T> {
    /// `None` when the server has ended the stream.
    pub async fn next(&mut self) -> Result<Option<T>, Error> {
        let item = self.items.recv().await.ok_or(Error::Closed)??;
        Ok(item.map(|item| serde_json::from_str(item.get())).transpose()?)
    }
}

impl<T> Drop for Items<T> {
    fn drop(&mut self) {
        let _ = self.orders.send(Order::Cancel { id: std::mem::take(&mut self.id) });
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    stream_id: String,
    value: Option<Box<RawValue>>,
    error: Option<remuda_proto::Error>,
}

/// Returns when the connection is over, which closes every stream.
async fn run(mut socket: WebSocketStream<Upgraded>, mut orders: mpsc::UnboundedReceiver<Order>) -> Option<()> {
    let (mut streams, mut heard) = (HashMap::new(), true);
    let mut watch = tokio::time::interval_at(tokio::time::Instant::now() + SILENCE, SILENCE);
    watch.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            _ = watch.tick() => std::mem::take(&mut heard).then_some(())?,
            order = orders.recv() => {
                let frame = match order? {
                    Order::Open { id, frame, items } => {
                        streams.insert(id, items);
                        frame
                    }
                    Order::Cancel { id } => {
                        streams.remove(&id);
                        json::encode(&remuda_proto::envelope::ClientFrame::Cancel { stream_id: id }).into()
                    }
                };
                socket.send(Message::Text(frame.try_into().ok()?)).await.ok()?;
            }
            message = socket.next() => {
                heard = true;
                let Message::Text(text) = message?.ok()? else { continue };
                let Frame { stream_id, value, error } = serde_json::from_str(&text).ok()?;
                if let Some(items) = streams.get(&stream_id) {
                    let _ = items.send(error.map_or(Ok(value), |error| Err(error.into()))).await;
                }
            }
        }
    }
}
