//! From a stored session to a running one.

use std::sync::Arc;

use remuda_log::State;
use remuda_proto::{
    Seq, SessionId, Target,
    events::{Event, Header, Landmark},
};
use remuda_workspace::Head;

use super::{
    Handle, Session, Stop,
    commit::{Committed, Staged},
    context::Context,
};
use crate::node::{Lease, Node};

const REPLAY_EVENTS: i64 = 512;

impl Session {
    /// Reads the checkpoint and the few events after it, so the cost does not grow with the log.
    pub(super) async fn load(node: Arc<Node>, target: Target, lease: Arc<Lease>, handle: Handle) -> Result<Self, Stop> {
        if node.draining.is_cancelled() && lease.family.is_quiet() {
            return Err(Stop::NotOwner);
        }
        let epoch = lease.epoch().await?.ok_or(Stop::NotOwner)?;
        if target.session != target.root && !lease.family.knows_rules() {
            let root = node.sessions.open(&node, Target { session: target.root, ..target });
            root.read(|_| ()).await.map_err(|_| Stop::NotOwner)?;
        }
        let stored =
            node.store.load(target.session).await?.filter(|stored| stored.root == target.root).ok_or(Stop::NotOwner)?;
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
        lease.family.advance(stored.files.map(|(generation, checkpoint)| Head { generation, checkpoint }));
        let is_new_fork = stored.header.is_seeded && !stored.listed && state.cursor() > Seq::NONE;
        let mut session = Self {
            committed: Committed::new(&state, checkpointed, stored.listed),
            header: Header { cwd: Some(remuda_workspace::ROOT.to_owned()), ..stored.header },
            holder: stored.holder,
            models: node.models(stored.holder.tenant, stored.models_version).await?,
            place: None,
            trace: Default::default(),
            feed: handle.feed.clone(),
            staged: Staged::default(),
            context: Context::default(),
            briefing: Default::default(),
            tools: Default::default(),
            model_call: None,
            cloning: None,
            compacting: None,
            titling: None,
            running: None,
            node,
            target,
            lease,
            epoch,
            handle,
            state,
        };
        session.share_rules();
        if is_new_fork {
            let cuts_import = session.is_cut_from_import().await?;
            session.begin_fork(cuts_import)
        } else {
            session.recover()
        }
        Ok(session)
    }

    /// Whether a new fork holds imported events, and not the later one that takes their authority away.
    async fn is_cut_from_import(&mut self) -> Result<bool, Stop> {
        let Some(source) = self.header.parent_session.as_ref().and_then(|id| id.parse().ok()) else { return Ok(false) };
        let boundary = self.node.store.last_marked(SessionId(source), Landmark::Imported, Seq::MAX).await?;
        Ok(boundary.is_some_and(|(seq, _)| seq > self.state.cursor()))
    }
}
