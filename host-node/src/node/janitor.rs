//! Removes what nothing needs any more: deleted and expired sessions, unused local copies, and checkpoints that were never committed.

use std::{convert::Infallible, sync::Arc, time::Duration};

use remuda_proto::{
    SessionId,
    events::{Body, Event, Landmark},
};

use super::Node;

const INTERVAL: Duration = Duration::from_secs(10);
/// Far longer than any upload or commit takes. A deleted session's mark stays this long, and is purged once more
/// before it goes, in case a dying tool stored something late.
const SETTLED: Duration = Duration::from_secs(15 * 60);

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub async fn run(node: &Arc<Node>) -> Infallible {
    loop {
        tokio::time::sleep(INTERVAL.min(node.timing.keep_copies).mul_f64(0.5 + fastrand::f64())).await;
        // Whoever needs the stores reports their outage. All of this is tried again.
        if let Err(error) = tidy(node).await {
            tracing::debug!(%error, "tidying up failed");
        }
    }
}

async fn tidy(node: &Arc<Node>) -> Result {
    let copies = node.workspaces.idle()?;
    let known: Vec<_> = copies.iter().map(|(root, _)| *root).chain(node.leases.roots()).collect();
    for root in if known.is_empty() { Vec::new() } else { node.store.gone(&known).await? } {
        node.leases.revoke(root);
        node.workspaces.discard(root).await?;
    }
    node.catalogs.forget_unused();
    node.store.expire().await?;
    // The node that took a call purges at once, so these are the ones that it died on, and those that expired.
    for (root, settled) in node.store.marked_deleted(INTERVAL.min(node.timing.keep_copies), SETTLED).await? {
        node.purge(root, settled).await?;
    }
    for (root, _) in copies.into_iter().filter(|(_, unused)| *unused > node.timing.keep_copies) {
        // A copy that is not open may still belong to a session that this node holds. Its turn comes later.
        match node.store.locate(root).await?.map(|located| located.owner) {
            Some(Some(owner)) if owner == node.id => continue,
            Some(None) => match collect(node, root).await {
                // Damage in one session must not stop the tidying of the others.
                Err(error) if error.downcast_ref().is_some_and(remuda_workspace::Error::is_lasting) => {}
                result => result?,
            },
            _ => {}
        }
        node.workspaces.discard(root).await?;
    }
    Ok(())
}

/// Only for a session that has no owner: the next starts from a committed checkpoint, and all that it adds is young.
async fn collect(node: &Node, root: SessionId) -> Result {
    let mut kept = Vec::new();
    for json in node.store.marked(root, Landmark::Saved, true).await? {
        if let Body::WorkspaceSaved(saved) = Event::decode(&json)?.body {
            kept.push(saved.checkpoint);
        }
    }
    let removed = remuda_workspace::checkpoint::collect(&node.workspaces.blobs(root), kept, SETTLED).await?;
    metrics::counter!("remuda_blobs_collected_total").increment(removed as u64);
    Ok(())
}

impl Node {
    /// Ends a deleted session's processes, and removes its data. The log goes last: while it is there, work is left.
    pub async fn purge(&self, root: SessionId, forget: bool) -> Result {
        self.leases.revoke(root);
        self.workspaces.discard(root).await?;
        self.workspaces.blobs(root).purge().await?;
        Ok(self.store.purge(root, forget).await?)
    }
}
