//! The one stream to a host node that carries all sessions watched there.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use parking_lot::Mutex;
use remuda_proto::grpc::{self, feed_request::Ask};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;

use super::Host;

const REQUESTS: usize = 1 << 17;
/// A session's task never waits on a socket, so it keeps up, and a full queue only slows the stream.
const DELIVERIES: usize = 16;

pub struct Connection {
    requests: mpsc::Sender<grpc::FeedRequest>,
    routes: Mutex<HashMap<u64, mpsc::Sender<Vec<grpc::Item>>>>,
    next_id: AtomicU64,
    broken: CancellationToken,
}

/// One session's subscription. Dropping it leaves.
pub struct Upstream {
    connection: Arc<Connection>,
    id: u64,
    deliveries: mpsc::Receiver<Vec<grpc::Item>>,
}

impl Host {
    pub fn subscribe(&self, subscribe: grpc::Subscribe) -> Upstream {
        let mut feed = self.feed.lock();
        feed.take_if(|connection| connection.broken.is_cancelled());
        let connection = feed.get_or_insert_with(|| self.connect()).clone();
        let (id, (sender, deliveries)) =
            (connection.next_id.fetch_add(1, Ordering::Relaxed), mpsc::channel(DELIVERIES));
        let mut routes = connection.routes.lock();
        // Checked under the lock that the reader takes after it breaks, so no route is left behind.
        if !connection.broken.is_cancelled() {
            routes.insert(id, sender);
        }
        drop(routes);
        let upstream = Upstream { connection, id, deliveries };
        upstream.ask(Ask::Subscribe(subscribe));
        upstream
    }

    fn connect(&self) -> Arc<Connection> {
        let (requests, outgoing) = mpsc::channel(REQUESTS);
        let (routes, next_id) = Default::default();
        let connection = Arc::new(Connection { requests, routes, next_id, broken: self.gone.child_token() });
        let (mut client, reader) = (self.client.clone(), connection.clone());
        tokio::spawn(async move {
            let read = async {
                let mut batches = client.feed(ReceiverStream::new(outgoing)).await?.into_inner();
                while let Some(batch) = batches.message().await? {
                    for delivery in batch.deliveries {
                        let route = reader.routes.lock().get(&delivery.subscription).cloned();
                        if let Some(route) = route {
                            let _ = route.send(delivery.items).await;
                        }
                    }
                }
                Ok::<_, tonic::Status>(())
            };
            if let Some(Err(status)) = reader.broken.run_until_cancelled(read).await {
                tracing::debug!(%status, "the stream from a host node broke");
            }
            reader.broken.cancel();
            reader.routes.lock().clear();
        });
        connection
    }
}

impl Upstream {
    pub fn ask(&self, ask: Ask) {
        if self.connection.requests.try_send(grpc::FeedRequest { subscription: self.id, ask: Some(ask) }).is_err() {
            self.connection.broken.cancel();
        }
    }

    /// `None` once the stream has broken.
    pub async fn next(&mut self) -> Option<Vec<grpc::Item>> {
        self.deliveries.recv().await
    }
}

impl Drop for Upstream {
    fn drop(&mut self) {
        self.connection.routes.lock().remove(&self.id);
        self.ask(Ask::Leave(grpc::Nothing {}));
    }
}
