//! One connection that stays subscribed to whatever is listened to.

use std::{
    collections::{HashMap, HashSet},
    convert::Infallible,
    io,
    sync::Arc,
};

use futures_util::StreamExt;
use parking_lot::Mutex;
use prost::Message;
use redis::aio::{PubSubSink, PubSubStream};
use remuda_proto::grpc::State;
use tokio::sync::Notify;

use crate::{Bus, Error, PING_AFTER, RETRY_PAUSE, Topic, answer};

type Listener = Arc<dyn Fn(State) + Send + Sync>;

#[derive(Default)]
struct Interests {
    listeners: HashMap<String, Vec<Listener>>,
    /// Channels that Redis may not agree about.
    changed: HashSet<String>,
}

#[derive(Clone, Default)]
pub struct Subscriber {
    interests: Arc<Mutex<Interests>>,
    wake: Arc<Notify>,
}

/// Dropping it stops the listener.
pub struct Subscription {
    subscriber: Subscriber,
    channel: String,
    listener: Listener,
}

impl Subscriber {
    /// Returns before Redis has confirmed: what is published meanwhile is lost like any other message.
    pub fn listen(&self, topic: Topic, listener: impl Fn(State) + Send + Sync + 'static) -> Subscription {
        let (channel, listener): (_, Listener) = (topic.channel(), Arc::new(listener));
        self.change(&channel, |listeners| listeners.push(listener.clone()));
        Subscription { subscriber: self.clone(), channel, listener }
    }

    fn change(&self, channel: &str, edit: impl FnOnce(&mut Vec<Listener>)) {
        let mut interests = self.interests.lock();
        let listeners = interests.listeners.entry(channel.to_owned()).or_default();
        edit(listeners);
        if listeners.is_empty() {
            interests.listeners.remove(channel);
        }
        interests.changed.insert(channel.to_owned());
        self.wake.notify_one();
    }

    pub async fn run(&self, bus: Bus) -> Infallible {
        let mut healthy = true;
        loop {
            {
                let mut interests = self.interests.lock();
                interests.changed = interests.listeners.keys().cloned().collect();
            }
            let error = match answer(bus.0.get_async_pubsub()).await {
                Ok(connection) => {
                    healthy = true;
                    let (sink, stream) = connection.split();
                    tokio::select! {
                        Err(error) = self.keep_subscribed(sink) => error,
                        () = self.dispatch(stream) => io::Error::from(io::ErrorKind::ConnectionReset).into(),
                    }
                }
                Err(error) => error,
            };
            if std::mem::take(&mut healthy) {
                tracing::warn!(%error, "cannot listen to Redis; snapshots are fetched meanwhile");
            }
            tokio::time::sleep(RETRY_PAUSE).await;
        }
    }

    async fn keep_subscribed(&self, mut sink: PubSubSink) -> Result<Infallible, Error> {
        loop {
            let changed = std::mem::take(&mut self.interests.lock().changed);
            // One channel a command: Redis answers once for each, and the client library waits for one answer.
            for channel in changed {
                if self.interests.lock().listeners.contains_key(&channel) {
                    answer(sink.subscribe(channel)).await?;
                } else {
                    answer(sink.unsubscribe(channel)).await?;
                }
            }
            if tokio::time::timeout(PING_AFTER, self.wake.notified()).await.is_err() {
                answer(sink.ping::<redis::Value>()).await?;
            }
        }
    }

    async fn dispatch(&self, mut stream: PubSubStream) {
        while let Some(message) = stream.next().await {
            let listeners = self.interests.lock().listeners.get(message.get_channel_name()).cloned();
            if let Some((listeners, state)) = listeners.zip(State::decode(message.get_payload_bytes()).ok()) {
                listeners.iter().for_each(|listener| listener(state.clone()));
            }
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.subscriber.change(&self.channel, |listeners| listeners.retain(|held| !Arc::ptr_eq(held, &self.listener)));
    }
}
