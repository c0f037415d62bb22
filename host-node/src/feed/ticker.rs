//! One clock for all replies on the node, so that a tick's deltas leave in one write to each gateway.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};
use tokio_util::task::AbortOnDropHandle;

use super::Feed;

#[derive(Default)]
struct Waiting {
    /// Each with the index of its next chunk.
    feeds: Mutex<Vec<(Arc<Feed>, u32)>>,
    any: Notify,
}

pub struct Ticker {
    pub tick: Duration,
    waiting: Arc<Waiting>,
    _task: AbortOnDropHandle<()>,
}

impl Ticker {
    pub fn spawn(tick: Duration) -> Self {
        let waiting = Arc::<Waiting>::default();
        Self { tick, waiting: waiting.clone(), _task: AbortOnDropHandle::new(tokio::spawn(run(waiting, tick))) }
    }

    pub(super) fn at_tick(&self, feed: Arc<Feed>, index: u32) {
        let mut feeds = self.waiting.feeds.lock();
        feeds.push((feed, index));
        if feeds.len() == 1 {
            self.waiting.any.notify_one();
        }
    }

    pub(super) fn after_tick(&self, feed: Arc<Feed>, index: u32) {
        let due = tokio::time::sleep(self.tick);
        tokio::spawn(async move {
            due.await;
            feed.flush(index);
        });
    }
}

/// A delta after a quiet spell goes at once; only a stream of them is held to one send a tick.
async fn run(waiting: Arc<Waiting>, tick: Duration) {
    loop {
        waiting.any.notified().await;
        let next = Instant::now() + tick;
        let feeds = std::mem::take(&mut *waiting.feeds.lock());
        feeds.into_iter().for_each(|(feed, index)| feed.flush(index));
        tokio::time::sleep_until(next).await;
    }
}
