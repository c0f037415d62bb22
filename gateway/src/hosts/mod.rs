//! The host nodes as this gateway sees them, and which of them serves a session.

mod call;
mod feed;

use std::{collections::HashMap, convert::Infallible, sync::Arc, time::Duration};

pub use feed::Upstream;
use parking_lot::Mutex;
use remuda_proto::{
    NodeId,
    grpc::{self, NodeKey},
};
use remuda_store::{
    Store,
    nodes::{self, HEARTBEAT, Node},
    ownership::Located,
};
use tokio::{
    sync::{Notify, watch},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

pub struct Hosts {
    store: Store,
    key: NodeKey,
    view: Mutex<View>,
    /// Somebody wants a newer view than the last.
    stale: Notify,
    /// A node came, left or began to drain.
    changed: Notify,
}

#[derive(Default)]
struct View {
    nodes: Vec<Node>,
    hosts: HashMap<NodeId, Arc<Host>>,
}

pub struct Host {
    client: grpc::Client,
    /// Its peers gave it up. A frozen node fails no request by itself, so every request waits on this too.
    gone: CancellationToken,
    feed: Mutex<Option<Arc<feed::Connection>>>,
}

impl Hosts {
    pub fn new(store: Store, key: NodeKey) -> Self {
        let (stale, changed) = Default::default();
        Self { store, key, view: Mutex::default(), stale, changed }
    }

    /// The session's live owner, or else the node that should claim it.
    pub fn serving(&self, located: Located) -> Option<Arc<Host>> {
        let view = self.view.lock();
        let node = located.owner.or_else(|| Some(nodes::place(&view.nodes, located.target.root)?.id));
        view.hosts.get(&node?).cloned()
    }

    /// Waits before try number `tries + 1`: longer each time, but no longer than until the cluster changes.
    pub async fn pause(&self, tries: u32) {
        let changed = self.changed.notified();
        self.stale.notify_one();
        let backoff = Duration::from_millis(5 << tries.min(8)).mul_f64(0.5 + fastrand::f64());
        let _ = tokio::time::timeout(backoff, changed).await;
    }

    /// A gateway is ready once it has seen the cluster. It stays so through an outage, to say `unavailable` itself.
    pub async fn watch(&self, ready: &watch::Sender<bool>, draining: &CancellationToken) -> Infallible {
        let (mut healthy, mut seen) = (true, false);
        loop {
            let began = Instant::now();
            match self.store.nodes().await {
                Ok(nodes) => {
                    (healthy, seen) = (true, true);
                    self.update(nodes);
                }
                Err(error) if std::mem::take(&mut healthy) => tracing::warn!(%error, "cannot read the list of nodes"),
                Err(_) => {}
            }
            metrics::gauge!("remuda_postgres_up").set(u8::from(healthy));
            ready.send_replace(seen && !draining.is_cancelled());
            let _ = tokio::time::timeout(HEARTBEAT, self.stale.notified()).await;
            tokio::time::sleep_until(began + HEARTBEAT / 10).await;
        }
    }

    fn update(&self, mut nodes: Vec<Node>) {
        nodes.sort_by_key(|node| node.id);
        let mut view = self.view.lock();
        for (_, host) in view.hosts.extract_if(|id, _| nodes.iter().all(|node| node.id != *id)) {
            host.gone.cancel();
        }
        for node in &nodes {
            // A host checks its own address before it joins.
            if !view.hosts.contains_key(&node.id)
                && let Ok(client) = grpc::dial(&self.key, node.id, &node.address)
            {
                view.hosts
                    .insert(node.id, Arc::new(Host { client, gone: CancellationToken::new(), feed: Mutex::default() }));
            }
        }
        let standing = |node: &Node| (node.id, node.draining);
        if !view.nodes.iter().map(standing).eq(nodes.iter().map(standing)) {
            self.changed.notify_waiters();
        }
        metrics::gauge!("remuda_hosts_ready")
            .set(nodes.iter().filter(|node| !node.draining && !node.is_late()).count() as f64);
        view.nodes = nodes;
    }
}
