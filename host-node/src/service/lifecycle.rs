//! Forking and deleting.

use std::collections::BTreeMap;

use remuda_proto::{
    Error,
    calls::{
        ACCEPTED, Accepted, Created,
        internal::{Purge, Seed},
    },
    events::{Body, Event, Landmark},
};
use remuda_workspace::checkpoint;

use super::{call::Dispatch, files::stored};
use crate::session::Stop;

impl Dispatch {
    /// Blobs first, then the log in one statement. Loading the fork does the rest, so any step can be repeated.
    pub(super) async fn seed(&self, Seed { source, through }: Seed) -> Result<Created, Error> {
        let (store, fork) = (&self.node.store, self.target.session);
        // All of them, so that the fork can show each turn's changes and be forked at any point itself.
        let mut saved = BTreeMap::new();
        for json in store.marked(source, Landmark::Saved, false).await? {
            if let Event { seq, body: Body::WorkspaceSaved(event), .. } = Event::decode(&json).map_err(Stop::from)? {
                saved.extend((seq <= through).then_some((seq, event.checkpoint)));
            }
        }
        let files = saved.values().next_back().copied();
        let [from, to] = [source, fork].map(|root| self.node.workspaces.blobs(root));
        checkpoint::copy(&from, &to, saved.into_values().collect()).await.map_err(stored)?;
        to.inherit(&from).await.map_err(stored)?;
        store.seed(fork, source, through, files).await?;
        // The source was deleted meanwhile.
        if !store.has_events(fork).await? {
            return Err(Error::not_found(&source.into()));
        }
        self.session().read(|_| ()).await?;
        Ok(Created { session_id: fork })
    }

    pub(super) async fn purge(&self, _: Purge) -> Result<Accepted, Error> {
        self.node.purge(self.target.root, false).await.map(|()| ACCEPTED).map_err(|error| {
            tracing::warn!(session = %self.target.root, %error, "a deleted session's data is not removed yet");
            Error::unavailable()
        })
    }
}
