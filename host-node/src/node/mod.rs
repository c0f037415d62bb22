//! One life of this process as a member of the cluster.

mod family;
mod heartbeat;
mod janitor;
mod lease;
mod models;
mod registry;
mod sweep;

use std::{ops::Deref, sync::Arc, time::Duration};

pub use family::{Busy, HasJob, Rules};
pub use lease::Lease;
pub use models::{Catalogs, Models};
use parking_lot::Mutex;
pub use registry::Running;
use remuda_bus::Publisher;
use remuda_egress::Guard;
use remuda_fair::Places;
use remuda_proto::{NodeId, grpc::NodeKey};
use remuda_store::{
    Store, Vault,
    nodes::{self, LEASE},
    writer::Writer,
};
use remuda_tools::SearchEngine;
use remuda_workspace::Workspaces;
use tokio::{
    sync::{Notify, watch},
    time::Instant,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{Timing, feed::Ticker};

/// What every part of the node uses, for the life of the process.
pub struct Shared {
    pub store: Store,
    pub writer: Writer,
    pub publisher: Publisher,
    pub key: NodeKey,
    pub vault: Vault,
    pub catalogs: Catalogs,
    pub generate_titles: bool,
    pub workspaces: Workspaces,
    pub guard: Arc<Guard>,
    pub search: Option<SearchEngine>,
    pub turns: Places,
    pub commands: Places,
    pub jobs: Places,
    pub transfers: Places,
    pub turn_steps: u32,
    pub longest_command: Duration,
    pub ticker: Ticker,
    pub timing: Timing,
    pub draining: CancellationToken,
}

pub struct Node {
    pub id: NodeId,
    shared: Arc<Shared>,
    pub sessions: registry::Registry,
    leases: lease::Leases,
    /// Ends every session of this life.
    pub over: CancellationToken,
    /// Late in a drain. Background jobs are ended, while there is still time to save their files and output.
    pub closing: CancellationToken,
    /// Some sessions may have lost their owner.
    orphans: Notify,
    /// All nodes, as of the last heartbeat.
    peers: Mutex<Vec<nodes::Node>>,
    /// Holds a token for each lease until it is released.
    holding: TaskTracker,
    /// When the last heartbeat that found this node alive was sent.
    beat: watch::Sender<Instant>,
}

impl Deref for Node {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.shared
    }
}

impl Node {
    pub fn new(shared: Arc<Shared>) -> Arc<Self> {
        Arc::new(Self {
            id: NodeId::fresh(),
            shared,
            sessions: registry::Registry::default(),
            leases: lease::Leases::default(),
            over: CancellationToken::new(),
            closing: CancellationToken::new(),
            orphans: Notify::new(),
            peers: Mutex::default(),
            holding: TaskTracker::new(),
            beat: watch::Sender::new(Instant::now()),
        })
    }

    /// Resolves while no peer can have given this node up for its silence.
    pub async fn confirmed(&self) {
        let _ = self.beat.subscribe().wait_for(|sent| sent.elapsed() < LEASE / 2).await;
    }

    /// Resolves once a drain has handed every session over, or its grace has run out.
    async fn drained(&self, ready: &watch::Sender<bool>) {
        self.draining.cancelled().await;
        ready.send_replace(false);
        tracing::info!(node = %self.id, "draining");
        self.holding.close();
        let _ = tokio::time::timeout(self.timing.grace * 3 / 4, self.holding.wait()).await;
        self.closing.cancel();
        let _ = tokio::time::timeout(self.timing.grace / 4, self.holding.wait()).await;
    }
}

/// Keeps the process in the cluster until it has drained. A node that peers gave up for dead cannot know which of its
/// sessions are still its own, so it drops them all and joins again under a new id.
pub async fn live(current: &watch::Sender<Arc<Node>>, address: &str, ready: &watch::Sender<bool>) {
    loop {
        let node = current.borrow().clone();
        tokio::select! {
            () = heartbeat::run(&node, address, ready) => {}
            never = sweep::run(&node) => match never {},
            never = janitor::run(&node) => match never {},
            () = node.drained(ready) => {}
        }
        ready.send_replace(false);
        node.over.cancel();
        if node.draining.is_cancelled() {
            if let Err(error) = node.store.bury(node.id, Duration::ZERO).await {
                tracing::warn!(%error, "cannot leave the cluster; peers will notice");
            }
            return;
        }
        tracing::warn!(node = %node.id, "peers gave this node up for dead; it joins again");
        current.send_replace(Node::new(node.shared.clone()));
    }
}
