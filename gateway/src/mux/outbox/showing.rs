//! Which sessions a socket's tab shows, for its streams that name none and go by that.

use std::sync::{Arc, Weak};

use bytes::Bytes;
use tokio::sync::Notify;

use super::{Sink, Stream};

/// The streams that have had a log's snapshot, and who wants to hear of the next.
#[derive(Default)]
pub struct Showing {
    streams: Vec<Weak<Stream>>,
    observers: Vec<Weak<Notify>>,
}

impl Sink {
    /// Sends a log's snapshot, from which on the tab shows that session.
    pub fn show(&self, snapshot: &Bytes) {
        self.send([snapshot]);
        let mut showing = self.outbox.showing.lock();
        showing.streams.retain(|stream| stream.strong_count() > 0);
        showing.streams.push(Arc::downgrade(&self.stream));
        showing.observers.retain(|observer| observer.upgrade().map(|observer| observer.notify_one()).is_some());
    }

    /// `observer` is notified whenever this socket's tab begins to show a session.
    pub fn observe(&self, observer: &Arc<Notify>) {
        let mut showing = self.outbox.showing.lock();
        showing.observers.retain(|observer| observer.strong_count() > 0);
        showing.observers.push(Arc::downgrade(observer));
    }

    /// The streams on which this socket's tab shows a session.
    pub fn showing(&self) -> Vec<Self> {
        let showing = self.outbox.showing.lock();
        let streams = showing.streams.iter().filter_map(Weak::upgrade);
        streams.map(|stream| Self { outbox: self.outbox.clone(), stream }).filter(Self::is_open).collect()
    }
}
