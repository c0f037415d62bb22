//! What waits to be sent to one gateway.

use parking_lot::Mutex;
use remuda_proto::{
    grpc::{self, item::Kind},
    limits::MIB,
};
use tokio::sync::Notify;

/// A gateway that is further behind loses its stream, and resumes each session from the log.
const BACKLOG_BYTES: usize = 256 * MIB;
const BATCH_BYTES: usize = MIB;

#[derive(Default)]
pub struct Link {
    backlog: Mutex<Backlog>,
    wake: Notify,
}

#[derive(Default)]
struct Backlog {
    items: std::collections::VecDeque<(u64, Kind)>,
    bytes: usize,
    closed: bool,
}

impl Link {
    pub fn send(&self, subscription: u64, items: &[Kind]) {
        let mut backlog = self.backlog.lock();
        if items.is_empty() || backlog.closed {
            return;
        }
        backlog.bytes += items.iter().map(Kind::encoded_len).sum::<usize>();
        backlog.items.extend(items.iter().map(|item| (subscription, item.clone())));
        if backlog.bytes > BACKLOG_BYTES {
            *backlog = Backlog { closed: true, ..Backlog::default() };
        }
        self.wake.notify_one();
    }

    pub fn close(&self) {
        self.backlog.lock().closed = true;
        self.wake.notify_one();
    }

    /// Everything that is waiting, up to a batch's size. `None` once the link is closed and empty.
    pub async fn next_batch(&self) -> Option<grpc::FeedResponse> {
        loop {
            {
                let mut backlog = self.backlog.lock();
                if !backlog.items.is_empty() {
                    return Some(backlog.take_batch());
                }
                if backlog.closed {
                    return None;
                }
            }
            self.wake.notified().await;
        }
    }
}

impl Backlog {
    fn take_batch(&mut self) -> grpc::FeedResponse {
        let (mut deliveries, mut bytes) = (Vec::<grpc::Delivery>::new(), 0);
        while bytes < BATCH_BYTES
            && let Some((subscription, kind)) = self.items.pop_front()
        {
            bytes += kind.encoded_len();
            let item = grpc::Item { kind: Some(kind) };
            match deliveries.last_mut() {
                Some(delivery) if delivery.subscription == subscription => delivery.items.push(item),
                _ => deliveries.push(grpc::Delivery { subscription, items: vec![item] }),
            }
        }
        self.bytes -= bytes;
        grpc::FeedResponse { deliveries }
    }
}
