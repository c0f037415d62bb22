//! Work that a session has done outside its actor. An errand is killed with the actor, and changes the log only by
//! asking the actor to.

use std::{sync::Arc, time::Duration};

use remuda_egress::Remote;
use remuda_proto::Member;
use remuda_proto::{
    BlobId, Target,
    events::{Body, Notice},
};
use remuda_workspace::Workspace;
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::AbortOnDropHandle,
};

use super::{Handle, Session};
use crate::node::{Lease, Node};

pub const RETRY_PAUSE: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Errand {
    pub node: Arc<Node>,
    pub target: Target,
    pub holder: Member,
    /// Whom the agent worked for when the errand began.
    pub speaker: Member,
    pub lease: Arc<Lease>,
    /// Asks the errand to wind up and report.
    pub stop: CancellationToken,
    killed: CancellationToken,
    handle: Handle,
}

/// Dropping it kills the errand, and whatever that has asked of the actor is not done.
pub struct Task {
    pub stop: CancellationToken,
    _alive: DropGuard,
    _task: AbortOnDropHandle<()>,
}

/// Waits out an outage of Postgres. Giving up would end the actor, and kill the session's running jobs with it.
pub async fn patiently<T, F: Future<Output = remuda_store::Result<T>>>(
    query: impl Fn() -> F,
) -> remuda_store::Result<T> {
    loop {
        match query().await {
            Err(error) if error.is_transient() => tokio::time::sleep(RETRY_PAUSE).await,
            result => return result,
        }
    }
}

impl Session {
    pub(super) fn send_on<F: Future<Output = ()> + Send + 'static>(&self, work: impl FnOnce(Errand) -> F) -> Task {
        let (node, lease, handle, stop) =
            (self.node.clone(), self.lease.clone(), self.handle.clone(), CancellationToken::new());
        let killed = CancellationToken::new();
        let errand = Errand {
            node,
            target: self.target,
            holder: self.holder,
            speaker: self.speaker(),
            lease,
            stop: stop.clone(),
            killed: killed.clone(),
            handle,
        };
        let (lease, work) = (self.lease.clone(), work(errand));
        let task = tokio::spawn(async move { lease.guard(work).await.unwrap_or_default() });
        Task { stop, _alive: killed.drop_guard(), _task: AbortOnDropHandle::new(task) }
    }
}

impl Errand {
    /// Runs in the actor, and resolves once all that is staged is committed.
    pub async fn act<T: Send + 'static>(&self, act: impl FnOnce(&mut Session) -> T + Send + 'static) -> T {
        let killed = self.killed.clone();
        match self.handle.act(move |session| (!killed.is_cancelled()).then(|| act(session))).await {
            Ok(Some(value)) => value,
            // This task is about to be aborted.
            _ => std::future::pending().await,
        }
    }

    pub fn is_killed(&self) -> bool {
        self.killed.is_cancelled()
    }

    pub async fn query<T, F: Future<Output = remuda_store::Result<T>>>(
        &self,
        query: impl Fn() -> F,
    ) -> Result<T, String> {
        patiently(query).await.map_err(|error| remuda_proto::Error::from(error).message)
    }

    /// Waits out an outage of the blob store or a full disk, and says so. It gives up when the errand is stopped.
    pub async fn persist<T, F: Future<Output = remuda_workspace::Result<T>>>(
        &self,
        work: impl Fn() -> F,
    ) -> Result<T, String> {
        self.persist_until(&self.stop, work).await
    }

    async fn persist_until<T, F: Future<Output = remuda_workspace::Result<T>>>(
        &self,
        stop: &CancellationToken,
        work: impl Fn() -> F,
    ) -> Result<T, String> {
        let mut announced = false;
        loop {
            let error = match work().await {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            metrics::counter!("remuda_blob_errors_total").increment(1);
            if error.is_lasting() || !announced {
                tracing::warn!(session = %self.target.session, %error, "files cannot be stored or fetched");
            }
            if error.is_lasting() {
                return Err("the session's stored files are missing or damaged".to_owned());
            }
            if !std::mem::replace(&mut announced, true) {
                let message =
                    "The files cannot be stored or fetched just now. The work goes on as soon as they can.".to_owned();
                self.act(|session| session.stage(Body::WorkspaceWaiting(Notice { message }))).await;
            }
            if stop.run_until_cancelled(tokio::time::sleep(RETRY_PAUSE)).await.is_none() {
                return Err("stopped while the blob store was away".to_owned());
            }
        }
    }

    /// Restores the files at their first use, and tells the agent which caches did not come along.
    pub async fn workspace(&self) -> Result<Arc<Workspace>, String> {
        let workspace = self.persist(|| self.lease.workspace()).await?;
        let lost = workspace.take_lost();
        if !lost.is_empty() {
            self.act(move |session| session.report_lost_caches(&lost)).await;
        }
        Ok(workspace)
    }

    /// The next result that any session of the family commits takes this checkpoint with it. A stop does not end the
    /// wait, since no result may be logged before the files that it speaks of.
    pub async fn save(&self, workspace: &Arc<Workspace>) -> Result<(), String> {
        self.persist_until(&self.killed, || workspace.save()).await.map(|head| self.lease.family.advance(head))
    }

    pub async fn keep(&self, bytes: bytes::Bytes) -> Option<BlobId> {
        let blobs = self.node.workspaces.blobs(self.target.root);
        self.persist(|| blobs.add(bytes.clone())).await.ok()
    }

    /// The session's repository, with this person's credential.
    pub async fn remote(&self, person: Member) -> Result<Option<Remote>, String> {
        let Some(url) = self.lease.family.rules().repository else { return Ok(None) };
        let credential = self.query(|| self.node.store.git_credential_for(&self.node.vault, person, &url)).await?;
        Ok(Some(Remote::new(url, credential)))
    }
}
