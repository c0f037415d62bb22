//! Ownership of a root session, shared by the actors of that session and its subagents.

use std::{
    collections::HashMap,
    panic::AssertUnwindSafe,
    sync::{Arc, Weak},
};

use futures_util::FutureExt;
use parking_lot::Mutex;
use remuda_proto::{Epoch, SessionId, Target, grpc};
use remuda_store::nodes;
use remuda_workspace::Workspace;
use tokio::sync::OnceCell;
use tokio_util::{sync::CancellationToken, task::task_tracker::TaskTrackerToken};

use super::{Node, family::Family};

#[derive(Default)]
pub struct Leases(Mutex<HashMap<SessionId, Weak<Lease>>>);

impl Leases {
    pub(super) fn roots(&self) -> Vec<SessionId> {
        self.0.lock().keys().copied().collect()
    }

    pub(super) fn revoke(&self, root: SessionId) {
        let held = self.0.lock().get(&root).and_then(Weak::upgrade);
        held.inspect(|lease| lease.lost.cancel());
    }
}

/// Released when its last holder drops it.
pub struct Lease {
    node: Arc<Node>,
    root: SessionId,
    epoch: OnceCell<Option<Epoch>>,
    /// Cancelled when the session may have another owner. Every holder then stops.
    pub lost: CancellationToken,
    pub family: Family,
    /// The sessions that a drain has left with work to do.
    unfinished: Mutex<Vec<SessionId>>,
    _holding: TaskTrackerToken,
}

impl Lease {
    pub fn of(node: &Arc<Node>, root: SessionId) -> Arc<Self> {
        let mut leases = node.leases.0.lock();
        let held = leases.get(&root).and_then(Weak::upgrade);
        if let Some(lease) = held.as_ref().filter(|lease| !lease.lost.is_cancelled()) {
            return lease.clone();
        }
        let lease = Arc::new(Self {
            node: node.clone(),
            root,
            epoch: OnceCell::new(),
            lost: node.over.child_token(),
            family: Family::default(),
            unfinished: Mutex::default(),
            _holding: node.holding.token(),
        });
        leases.insert(root, Arc::downgrade(&lease));
        // `held` may be the last holder of a lost lease, and its `drop` takes this lock.
        drop(leases);
        lease
    }

    /// Claims the session at first use. `None` if it is another node's.
    pub async fn epoch(&self) -> remuda_store::Result<Option<Epoch>> {
        let claim = async || match self.node.draining.is_cancelled() {
            true => Ok(None),
            false => self.node.store.claim(self.root, self.node.id).await,
        };
        let epoch = *self.epoch.get_or_try_init(claim).await?;
        if epoch.is_none() {
            self.lost.cancel();
        }
        Ok(epoch)
    }

    /// Runs `work` until the lease is lost. A panic loses it, so that the session recovers from its log as after any
    /// other failure, and the node's other sessions never notice.
    pub async fn guard<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.lost
            .run_until_cancelled(AssertUnwindSafe(work).catch_unwind())
            .await?
            .inspect_err(|_| self.lost.cancel())
            .ok()
    }

    pub fn leave_unfinished(&self, session: SessionId) {
        self.unfinished.lock().push(session);
    }

    /// The files, which are restored at their first use and not at the claim.
    pub async fn workspace(&self) -> remuda_workspace::Result<Arc<Workspace>> {
        let mut open = self.family.workspace.lock().await;
        match &*open {
            Some(workspace) => Ok(workspace.clone()),
            None => Ok(open.insert(self.node.workspaces.open(self.root, self.family.head()).await?).clone()),
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut leases = self.node.leases.0.lock();
        if leases.get(&self.root).is_some_and(|held| held.strong_count() == 0) {
            leases.remove(&self.root);
        }
        if let Some(&Some(epoch)) = self.epoch.get()
            && !self.node.over.is_cancelled()
        {
            let unfinished = std::mem::take(self.unfinished.get_mut());
            self.node.holding.spawn(release(self.node.clone(), self.root, epoch, unfinished));
        }
    }
}

/// If the release fails the session stays this node's, which loads it again when it is needed. If the word to the
/// next owner is lost, that node's sweep finds the session a moment later.
async fn release(node: Arc<Node>, root: SessionId, epoch: Epoch, unfinished: Vec<SessionId>) -> Option<()> {
    node.store.release(root, epoch).await.ok()?;
    for session in unfinished {
        let others: Vec<_> = node.peers.lock().iter().filter(|peer| peer.id != node.id).cloned().collect();
        let heir = nodes::place(&others, root)?;
        let mut client = grpc::dial(&node.key, heir.id, &heir.address).ok()?;
        tokio::time::timeout(nodes::HEARTBEAT, client.adopt(grpc::Target::from(Target { session, root })))
            .await
            .ok()?
            .ok()?;
    }
    Some(())
}
