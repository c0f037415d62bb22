//! Publishes without ever making the caller wait.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use prost::Message;
use remuda_proto::grpc::State;
use tokio::sync::mpsc;

use crate::{Bus, Error, PING_AFTER, PROBE, RETRY_PAUSE, Topic, answer};

/// Holds one value per topic and key, so a burst sends only its newest and an outage piles nothing up.
type Unsent = Mutex<HashMap<(Topic, String), State>>;

#[derive(Clone)]
pub struct Publisher {
    unsent: Arc<Unsent>,
    wake: mpsc::Sender<()>,
}

impl Publisher {
    /// The task ends when the last handle is dropped.
    pub fn spawn(bus: &Bus) -> Self {
        let (wake, woken) = mpsc::channel(1);
        let (unsent, _) = (Arc::default(), wake.try_send(()));
        tokio::spawn(run(bus.clone(), Arc::downgrade(&unsent), woken));
        Self { unsent, wake }
    }

    pub fn publish(&self, topic: Topic, state: State) {
        self.unsent.lock().insert((topic, state.key.clone()), state);
        let _ = self.wake.try_send(());
    }
}

async fn run(bus: Bus, unsent: Weak<Unsent>, mut woken: mpsc::Receiver<()>) {
    let (mut connection, mut healthy) = (None, true);
    while tokio::time::timeout(PING_AFTER, woken.recv()).await != Ok(None)
        && let Some(unsent) = unsent.upgrade()
    {
        let mut pipeline = redis::pipe();
        for ((topic, _), state) in std::mem::take(&mut *unsent.lock()) {
            pipeline.publish(topic.channel(), state.encode_to_vec()).ignore();
        }
        // With nothing to say it still finds out whether Redis is there.
        if pipeline.is_empty() {
            pipeline.publish(PROBE, "").ignore();
        }
        let sent = answer(async {
            let mut open = match connection.take() {
                Some(open) => open,
                None => {
                    let config = redis::AsyncConnectionConfig::new().set_response_timeout(None);
                    bus.0.get_multiplexed_async_connection_with_config(&config).await?
                }
            };
            pipeline.exec_async(&mut open).await?;
            Ok::<_, Error>(open)
        });
        let sent = sent.await;
        metrics::gauge!("remuda_redis_up").set(u8::from(sent.is_ok()));
        match sent {
            Ok(open) => (connection, healthy) = (Some(open), true),
            Err(error) => {
                if std::mem::take(&mut healthy) {
                    tracing::warn!(%error, "cannot publish to Redis; gateways fetch snapshots meanwhile");
                }
                tokio::time::sleep(RETRY_PAUSE).await;
            }
        }
    }
}
