//! From a stored session to a running one.

use std::sync::Arc;

use remuda_log::State;
use remuda_proto::{Seq, Target, events::Event};

use super::{
    Session, Stop,
    commit::{Committed, Staged},
    context::Context,
};
use crate::{
    feed::Feed,
    node::{Lease, Node},
};

const REPLAY_EVENTS: i64 = 512;

impl Session {
    /// Reads the checkpoint and the few events after it, so the cost does not grow with the log.
    pub(super) async fn load(
        node: Arc<Node>,
        target: Target,
        lease: Arc<Lease>,
        feed: Arc<Feed>,
    ) -> Result<Self, Stop> {
        let epoch = lease.epoch().await?.ok_or(Stop::NotOwner)?;
        let stored = node.store.load(target.session).await?.ok_or(Stop::NotOwner)?;
        let restored = stored.checkpoint.and_then(|(seq, checkpoint)| State::restore(seq, &checkpoint));
        let mut state = restored.unwrap_or_default();
        let checkpointed = state.cursor();
        while state.cursor() < stored.cursor {
            let range = state.cursor().next()..=Seq(state.cursor().0 + REPLAY_EVENTS);
            let events = node.store.events(target.session, range).await?;
            if events.is_empty() {
                return Err(Stop::NotOwner);
            }
            for event in events {
                state.apply(&Event::decode(&event)?);
            }
        }
        Ok(Self {
            committed: Committed::new(&state, checkpointed),
            header: stored.header,
            staged: Staged::default(),
            context: Context::default(),
            model_call: None,
            running: None,
            node,
            target,
            lease,
            epoch,
            feed,
            state,
        })
    }
}
