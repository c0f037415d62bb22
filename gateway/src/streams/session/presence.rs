//! Who is here. Gateways tell the session's owner and hear of each other from it, so a dead gateway's viewers go
//! with its stream and nothing has to expire.

use std::collections::BTreeMap;

use bytes::Bytes;
use remuda_proto::{
    SessionId, UserId,
    frames::{PresentUser, StateItem},
    grpc::{self, feed_request::Ask},
    json, limits,
};

use crate::hosts::Upstream;

#[derive(Default)]
pub struct Presence {
    /// Who watches through other gateways.
    pub elsewhere: Vec<grpc::Viewer>,
    /// What the owner knows of this gateway's viewers.
    reported: Vec<grpc::Viewer>,
}

/// Sums each person's tabs.
pub fn tally<'a>(viewers: impl Iterator<Item = (UserId, &'a str, u32)>) -> impl Iterator<Item = PresentUser> {
    let mut users = BTreeMap::new();
    for (id, name, tabs) in viewers {
        users.entry(id).or_insert_with(|| PresentUser { id, name: name.to_owned(), tabs: 0 }).tabs += tabs;
    }
    users.into_values().take(limits::PRESENT_USERS)
}

impl Presence {
    pub fn frame(&self, session_id: SessionId, here: &[grpc::Viewer]) -> Bytes {
        let viewers = here.iter().chain(&self.elsewhere);
        let users = tally(viewers.map(|viewer| (UserId(grpc::uuid(viewer.user)), viewer.name.as_str(), viewer.tabs)));
        json::encode(&StateItem::Presence { session_id, users: users.collect() })
    }

    pub fn report(&mut self, here: Vec<grpc::Viewer>, upstream: &Upstream) {
        if here != self.reported {
            upstream.ask(Ask::Viewers(grpc::Viewers { viewers: here.clone() }));
            self.reported = here;
        }
    }

    /// A new subscription starts from nothing at the owner.
    pub fn reset(&mut self) {
        self.reported.clear();
    }
}
