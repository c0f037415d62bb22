//! The tabs that watch a session's whole values, and the newest value of each.

use std::{collections::BTreeMap, sync::Arc};

use bytes::Bytes;
use remuda_proto::{Error, Seq, SessionId, frames::StateItem, grpc, json};
use remuda_store::accounts::Identity;

use super::presence::{self, Presence};
use crate::mux::Sink;

#[derive(Default)]
struct Value {
    /// The newest frame and its seq.
    held: Option<(i64, Bytes)>,
    /// The newest seq that the host has named.
    named: i64,
}

struct Tab {
    sink: Sink,
    viewer: Option<Arc<Identity>>,
    /// The presence frame that it has.
    presence: Bytes,
}

#[derive(Default)]
pub struct States {
    values: BTreeMap<String, Value>,
    tabs: Vec<Tab>,
}

impl States {
    /// Takes a value from Redis or from the host. The higher seq wins, whichever comes first.
    pub fn offer(&mut self, state: grpc::State) {
        let value = self.values.entry(state.key).or_default();
        if value.held.as_ref().is_none_or(|(seq, _)| *seq < state.seq) {
            // A copy, since the original would keep alive the whole batch that it was cut from.
            let (_, frame) = value.held.insert((state.seq, Bytes::copy_from_slice(&state.json)));
            self.tabs.iter().for_each(|tab| tab.sink.send([&*frame]));
        }
    }

    pub fn expect(&mut self, changed: Vec<grpc::State>) {
        for state in changed {
            self.values.entry(state.key).or_default().named = state.seq;
        }
    }

    pub fn is_behind(&self) -> bool {
        let lags = |value: &Value| value.held.as_ref().is_none_or(|(seq, _)| *seq < value.named);
        !self.tabs.is_empty() && self.values.values().any(lags)
    }

    pub fn admit(
        &mut self,
        session_id: SessionId,
        last_seq: Seq,
        joiners: Vec<(Option<Arc<Identity>>, Sink)>,
        others: &Presence,
    ) {
        let earlier = self.tabs.len();
        self.tabs.extend(joiners.into_iter().map(|(viewer, sink)| Tab { sink, viewer, presence: Bytes::new() }));
        let subscribed = json::encode(&StateItem::Subscribed { session_id, last_seq });
        let presence = others.frame(session_id, &self.viewers());
        for tab in &mut self.tabs[earlier..] {
            let values = self.values.values().filter_map(|value| Some(&value.held.as_ref()?.1));
            tab.sink.send([&subscribed].into_iter().chain(values).chain([&presence]));
            tab.presence = presence.clone();
        }
    }

    /// Brings every tab's presence up to date, and returns who watches through this gateway.
    pub fn share_presence(&mut self, session: SessionId, others: &Presence) -> Vec<grpc::Viewer> {
        let here = self.viewers();
        let frame = others.frame(session, &here);
        for tab in self.tabs.iter_mut().filter(|tab| tab.presence != frame) {
            tab.sink.send([&frame]);
            tab.presence = frame.clone();
        }
        here
    }

    fn viewers(&self) -> Vec<grpc::Viewer> {
        let users = presence::tally(
            self.tabs
                .iter()
                .flat_map(|tab| &tab.viewer)
                .map(|viewer| (viewer.member.user, viewer.author.name.as_str(), 1)),
        );
        users.map(|user| grpc::Viewer { user: Some(user.id.0.into()), name: user.name, tabs: user.tabs }).collect()
    }

    pub fn prune(&mut self) {
        self.tabs.retain(|tab| tab.sink.is_open());
    }

    pub fn is_empty(&self) -> bool {
        self.tabs.is_empty()
    }

    pub fn fail(&self, error: &Error) {
        self.tabs.iter().for_each(|tab| tab.sink.fail(error));
    }
}
