//! Ownership of a root session, shared by the actors of that session and its subagents.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use remuda_proto::{Epoch, SessionId};
use remuda_workspace::Workspace;
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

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
            // If this fails the session stays this node's, which loads it again when it is needed.
            let (store, root) = (self.node.store.clone(), self.root);
            tokio::spawn(async move { store.release(root, epoch).await });
        }
    }
}
