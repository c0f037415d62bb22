//! `session/index`: changes to a person's session list. They come over Redis at once, and from Postgres in any case.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    convert::Infallible,
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use remuda_bus::{Subscription, Topic};
use remuda_proto::{Millis, SessionId, TenantId, UserId, frames::IndexItem, grpc::State, json};
use remuda_store::{Store, listing::Listing, shares::DROPPED_FOR};
use tokio::time::Instant;
use uuid::Uuid;

use crate::{admission::Principal, mux::Sink};

const RECHECK: Duration = Duration::from_millis(750);
/// A row is stamped before its commit shows, so each recheck looks back this much further than the last.
const OVERLAP: Duration = Duration::from_secs(3);

#[derive(Clone, Default)]
pub struct Index(Arc<Mutex<HashMap<TenantId, Watchers>>>);

struct Watchers {
    people: HashMap<UserId, Vec<Sink>>,
    /// The rows that changed lately.
    sent: HashMap<Uuid, Sent>,
    _subscription: Subscription,
}

struct Sent {
    version: i64,
    dropped_at: Millis,
    /// When it can no longer come again.
    forget_at: Instant,
}

impl Watchers {
    fn tell(&self, listing: &Listing, dropped: &[Uuid]) {
        let people: Vec<UserId> = match listing.audience.named().filter(|_| !dropped.contains(&Uuid::nil())) {
            Some(named) => named.chain(dropped.iter().copied().map(UserId)).collect(),
            None => self.people.keys().copied().collect(),
        };
        let mut items = BTreeMap::new();
        for (user, sinks) in BTreeSet::from_iter(people).into_iter().filter_map(|user| self.people.get_key_value(&user))
        {
            let role = listing.audience.role(*user).filter(|_| !listing.deleted);
            let item = items.entry(role).or_insert_with(|| {
                json::encode(&match role {
                    Some(role) => IndexItem::Upsert { row: Box::new(listing.row(role)) },
                    None => IndexItem::Remove { session_id: SessionId(listing.id) },
                })
            });
            sinks.iter().for_each(|sink| sink.send([&*item]));
        }
    }
}

impl Index {
    pub fn join(&self, principal: &Principal, sink: Sink) {
        let (member, index) = (principal.identity.member, self.clone());
        let mut tenants = self.0.lock();
        let watchers = tenants.entry(member.tenant).or_insert_with(|| {
            let hear =
                move |message: State| serde_json::from_slice(&message.json).map_or((), |listing| index.offer(&listing));
            let _subscription = principal.gateway.subscriber.listen(Topic::Index(member.tenant), hear);
            Watchers { people: HashMap::new(), sent: HashMap::new(), _subscription }
        });
        sink.send([&json::encode(&IndexItem::Ready)]);
        watchers.people.entry(member.user).or_default().push(sink);
    }

    fn offer(&self, listing: &Listing) {
        let mut tenants = self.0.lock();
        let Some(watchers) = tenants.get_mut(&TenantId(listing.tenant_id)) else { return };
        let (earlier, dropped) = (watchers.sent.get(&listing.id), listing.dropped());
        if earlier.is_none_or(|sent| sent.version < listing.version) {
            // Who has lost their share hears so once, and then nothing more.
            watchers.tell(
                listing,
                if earlier.is_some_and(|sent| sent.dropped_at == listing.dropped_at) { &[] } else { dropped },
            );
            let memory =
                if dropped.is_empty() { 2 * OVERLAP } else { Duration::from_millis(DROPPED_FOR.unsigned_abs()) };
            let sent =
                Sent { version: listing.version, dropped_at: listing.dropped_at, forget_at: Instant::now() + memory };
            watchers.sent.insert(listing.id, sent);
        }
    }

    /// One query serves everybody on this gateway.
    pub async fn recheck(&self, store: &Store) -> Infallible {
        let mut checked = Instant::now();
        loop {
            tokio::time::sleep(RECHECK).await;
            let began = Instant::now();
            let tenants = self.prune(checked);
            if !tenants.is_empty() {
                let read = tokio::time::timeout(OVERLAP, store.recently_listed(&tenants, checked.elapsed() + OVERLAP));
                // The watch on the nodes reports an outage.
                let Ok(Ok(changed)) = read.await else { continue };
                changed.iter().for_each(|listing| self.offer(listing));
            }
            checked = began;
        }
    }

    /// Returns the tenants in which somebody still watches.
    fn prune(&self, checked: Instant) -> Vec<Uuid> {
        let mut tenants = self.0.lock();
        tenants.retain(|_, watchers| {
            watchers.sent.retain(|_, sent| sent.forget_at > checked);
            watchers.people.retain(|_, sinks| {
                sinks.retain(Sink::is_open);
                !sinks.is_empty()
            });
            !watchers.people.is_empty()
        });
        tenants.keys().map(|tenant| tenant.0).collect()
    }
}
