//! One clock for all replies on the node, so that a tick's deltas leave in one write to each gateway.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};
use tokio_util::task::AbortOnDropHandle;

use super::Feed;

#[derive(Default)]
struct Due {
    feeds: Mutex<Vec<Arc<Feed>>>,
    any: Notify,
}

impl Due {
    fn add(&self, feed: Arc<Feed>) {
        let mut feeds = self.feeds.lock();
        feeds.push(feed);
        if feeds.len() == 1 {
            self.any.notify_one();
        }
    }
}

pub struct Ticker {
    pub tick: Duration,
    due: Arc<Due>,
    _task: AbortOnDropHandle<()>,
}

impl Ticker {
    pub fn spawn(tick: Duration) -> Self {
        let due = Arc::<Due>::default();
        Self { tick, due: due.clone(), _task: AbortOnDropHandle::new(tokio::spawn(run(due, tick))) }
    }

    pub fn schedule(&self, feed: Arc<Feed>) {
        self.due.add(feed);
    }
}

/// A delta after a quiet spell goes at once; only a stream of them is held to one send a tick.
async fn run(due: Arc<Due>, tick: Duration) {
    loop {
        due.any.notified().await;
        let next = Instant::now() + tick;
        let feeds = std::mem::take(&mut *due.feeds.lock());
        feeds.into_iter().filter(|feed| feed.tick(tick)).for_each(|feed| due.add(feed));
        tokio::time::sleep_until(next).await;
    }
}
