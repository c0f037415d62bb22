//! What one session sends to the gateways that watch it.
//!
//! Events come from the session's actor and deltas from its model call. Both pass one lock here, so every gateway sees
//! one order, and text keeps flowing while the actor waits for Postgres.

mod attempt;
mod link;
mod pacing;
mod ticker;

use std::{sync::Arc, time::Instant};

pub use link::Link;
use parking_lot::Mutex;
use remuda_log::reply::Reply;
use remuda_proto::{
    frames::AttemptStart,
    grpc::{self, item::Kind},
    stream::Delta,
};
pub use ticker::Ticker;

use self::{attempt::Attempt, pacing::Due};

/// One gateway's subscription.
#[derive(Clone)]
pub struct Address {
    pub link: Arc<Link>,
    pub subscription: u64,
}

impl Address {
    pub fn send(&self, items: &[Kind]) {
        self.link.send(self.subscription, items);
    }

    fn is(&self, other: &Self) -> bool {
        self.subscription == other.subscription && Arc::ptr_eq(&self.link, &other.link)
    }
}

struct Watcher {
    address: Address,
    /// It has been brought up to date, and gets everything from here on.
    live: bool,
    viewers: Vec<grpc::Viewer>,
}

#[derive(Default)]
pub struct Feed(Mutex<Inner>);

#[derive(Default)]
struct Inner {
    watchers: Vec<Watcher>,
    attempt: Option<Box<Attempt>>,
    closed: bool,
}

impl Inner {
    fn broadcast(&self, items: &[Kind]) {
        self.watchers.iter().filter(|watcher| watcher.live).for_each(|watcher| watcher.address.send(items));
    }

    fn send_chunks(&mut self) {
        let watched = !self.watchers.is_empty();
        let chunks = self.attempt.as_mut().map(|attempt| attempt.drain(watched)).unwrap_or_default();
        self.broadcast(&chunks);
    }

    /// Tells each gateway who watches through the others.
    fn share_viewers(&self) {
        for watcher in &self.watchers {
            let others = self.watchers.iter().filter(|other| !other.address.is(&watcher.address));
            let viewers = others.flat_map(|other| other.viewers.clone()).collect();
            watcher.address.send(&[Kind::Viewers(grpc::Viewers { viewers })]);
        }
    }
}

impl Feed {
    pub fn attach(&self, address: Address) {
        let mut inner = self.0.lock();
        if inner.closed {
            return address.send(&[Kind::Lost(grpc::Nothing {})]);
        }
        inner.watchers.push(Watcher { address, live: false, viewers: Vec::new() });
        inner.share_viewers();
    }

    pub fn detach(&self, address: &Address) {
        let mut inner = self.0.lock();
        inner.watchers.retain(|watcher| !watcher.address.is(address));
        inner.share_viewers();
    }

    pub fn set_viewers(&self, address: &Address, viewers: Vec<grpc::Viewer>) {
        let mut inner = self.0.lock();
        if let Some(watcher) = inner.watchers.iter_mut().find(|watcher| watcher.address.is(address)) {
            watcher.viewers = viewers;
            inner.share_viewers();
        }
    }

    pub fn is_watched(&self) -> bool {
        !self.0.lock().watchers.is_empty()
    }

    /// Sends the mark, with the open attempt as it stands. Before it goes what a resuming gateway lacks of that attempt.
    pub fn mark(&self, address: &Address, mut mark: grpc::Mark, resume: Option<&grpc::Resume>) {
        let mut inner = self.0.lock();
        if let Some(attempt) = &inner.attempt {
            address.send(&resume.map(|resume| attempt.replay(resume)).unwrap_or_default());
            mark.attempt = Some(attempt.baseline());
        }
        address.send(&[Kind::Mark(mark)]);
        inner.watchers.iter_mut().filter(|watcher| watcher.address.is(address)).for_each(|watcher| watcher.live = true);
    }

    /// Sends what a commit stored.
    pub fn publish(&self, items: &[Kind]) {
        self.0.lock().broadcast(items);
    }

    pub fn begin_attempt(&self, start: AttemptStart) {
        let mut inner = self.0.lock();
        let attempt = Attempt::new(start);
        inner.broadcast(&[attempt.start()]);
        inner.attempt = Some(Box::new(attempt));
    }

    /// The first delta of a block goes at once. The others wait for the tick, merged.
    pub fn push(self: &Arc<Self>, attempt_id: &str, delta: Delta, ticker: &Ticker) {
        let mut inner = self.0.lock();
        // A call that was aborted can still be running on another thread.
        let Some(attempt) = inner.attempt.as_mut().filter(|attempt| attempt.id() == attempt_id) else { return };
        let due = if attempt.reply.push(delta) { Due::Now } else { attempt.pacing.add(Instant::now(), ticker.tick) };
        let index = attempt.next_index;
        match due {
            Due::Now => inner.send_chunks(),
            Due::AtTick => ticker.at_tick(self.clone(), index),
            Due::AfterTick => ticker.after_tick(self.clone(), index),
            Due::Already => {}
        }
    }

    /// Sends the deltas that wait to become chunk `index`, unless they have gone since.
    fn flush(&self, index: u32) {
        let mut inner = self.0.lock();
        if inner.attempt.as_ref().is_some_and(|attempt| attempt.next_index == index) {
            inner.send_chunks();
        }
    }

    /// Sends the reply's last chunks and gives it up. The event that holds it ends the attempt at the gateways.
    pub fn end_attempt(&self, finish: impl FnOnce(&mut Reply)) -> Option<(String, Reply)> {
        let mut inner = self.0.lock();
        finish(&mut inner.attempt.as_mut()?.reply);
        inner.send_chunks();
        inner.attempt.take().map(|attempt| (attempt.id().to_owned(), attempt.reply))
    }

    pub fn close(&self) {
        let inner = std::mem::replace(&mut *self.0.lock(), Inner { closed: true, ..Inner::default() });
        inner.watchers.iter().for_each(|watcher| watcher.address.send(&[Kind::Lost(grpc::Nothing {})]));
    }
}
