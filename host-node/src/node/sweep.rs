//! Finds sessions that need work and have no owner, so that a turn goes on with no tab open.

use std::{collections::HashMap, convert::Infallible, sync::Arc, time::Duration};

use remuda_store::nodes;
use tokio::time::Instant;

use super::Node;

const INTERVAL: Duration = Duration::from_secs(1);
/// How long an orphan is left to the node that placement names. Nodes can disagree about which that is.
const PATIENCE: Duration = Duration::from_millis(900);

pub async fn run(node: &Arc<Node>) -> Infallible {
    let mut first_seen = HashMap::new();
    loop {
        let _ = tokio::time::timeout(INTERVAL, node.orphans.notified()).await;
        if node.draining.is_cancelled() {
            continue;
        }
        // The heartbeat reports an outage.
        let Ok(Ok(found)) = tokio::time::timeout(nodes::LEASE, node.store.with_work(node.id)).await else { continue };
        let earlier = std::mem::take(&mut first_seen);
        for session in found {
            let root = session.target.root;
            let since = earlier.get(&root).copied().unwrap_or_else(Instant::now);
            let placed_here = || nodes::place(&node.peers.lock(), root).is_some_and(|chosen| chosen.id == node.id);
            if session.owner.is_some() || since.elapsed() >= PATIENCE || placed_here() {
                node.sessions.open(node, session.target);
            } else {
                first_seen.insert(root, since);
            }
        }
    }
}
