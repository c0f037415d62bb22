//! `session/index`: changes to a person's session list. They come over Redis at once, and from Postgres in any case.

use std::{collections::HashMap, convert::Infallible, sync::Arc, time::Duration};

use parking_lot::Mutex;
use remuda_bus::{Subscription, Topic};
use remuda_proto::{frames::IndexItem, grpc::State, json};
use remuda_store::{Store, accounts::Member, listing::Listing};
use tokio::time::Instant;

use crate::{admission::Principal, mux::Sink};

const RECHECK: Duration = Duration::from_millis(750);
/// A row is stamped before its commit shows, so each recheck looks back this much further than the last.
const OVERLAP: Duration = Duration::from_secs(3);

#[derive(Clone, Default)]
pub struct Index(Arc<Mutex<HashMap<Member, Watchers>>>);

struct Watchers {
    sinks: Vec<Sink>,
    /// The version sent of each row that changed lately, and when.
    sent: HashMap<String, (i64, Instant)>,
    _subscription: Subscription,
}

impl Index {
    pub fn join(&self, principal: &Principal, sink: Sink) {
        let (member, index) = (principal.identity.member, self.clone());
        let mut members = self.0.lock();
        let watchers = members.entry(member).or_insert_with(|| {
            let topic = Topic::Index(member.tenant, member.user);
            let hear = move |item| index.offer(member, item);
            Watchers {
                sinks: Vec::new(),
                sent: HashMap::new(),
                _subscription: principal.gateway.subscriber.listen(topic, hear),
            }
        });
        sink.send([&json::encode(&IndexItem::Ready)]);
        watchers.sinks.push(sink);
    }

    fn offer(&self, member: Member, State { key, seq: version, json: item }: State) {
        if let Some(watchers) = self.0.lock().get_mut(&member)
            && watchers.sent.get(&key).is_none_or(|(sent, _)| *sent < version)
        {
            watchers.sent.insert(key, (version, Instant::now()));
            watchers.sinks.iter().for_each(|sink| sink.send([&item]));
        }
    }

    /// One query serves everybody on this gateway.
    pub async fn recheck(&self, store: &Store) -> Infallible {
        let mut checked = Instant::now();
        loop {
            tokio::time::sleep(RECHECK).await;
            let began = Instant::now();
            if self.prune(checked) {
                let read = tokio::time::timeout(OVERLAP, store.recently_listed(checked.elapsed() + OVERLAP));
                // The watch on the nodes reports an outage.
                let Ok(Ok(changed)) = read.await else { continue };
                changed.into_iter().map(Listing::into_item).for_each(|(member, item)| self.offer(member, item));
            }
            checked = began;
        }
    }

    /// Returns whether anybody is left.
    fn prune(&self, checked: Instant) -> bool {
        let mut members = self.0.lock();
        members.retain(|_, watchers| {
            watchers.sent.retain(|_, (_, at)| *at + 2 * OVERLAP > checked);
            watchers.sinks.retain(Sink::is_open);
            !watchers.sinks.is_empty()
        });
        !members.is_empty()
    }
}
