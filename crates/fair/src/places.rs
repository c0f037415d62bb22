//! A number of places. A free one goes to the tenant that holds fewest, and within it to the person who does.

use std::{
    collections::{BTreeMap, HashMap},
    hash::Hash,
    sync::Arc,
};

use parking_lot::Mutex;
use remuda_proto::{Member, TenantId};
use tokio_util::sync::CancellationToken;

#[derive(Debug, Clone, Copy)]
pub struct Capacity {
    pub all: usize,
    pub tenant: usize,
    pub person: usize,
}

impl Capacity {
    /// One person gets half of what their tenant does.
    pub fn new(all: usize, tenant: usize) -> Self {
        Self { all, tenant, person: tenant.div_ceil(2) }
    }

    /// A quarter is always left for other tenants.
    pub fn of(all: usize) -> Self {
        Self { all, tenant: all - all / 4, person: all.div_ceil(2) }
    }
}

#[derive(Clone)]
pub struct Places(Arc<Mutex<Ledger>>);

struct Ledger {
    capacity: Capacity,
    taken: usize,
    tenants: HashMap<TenantId, usize>,
    people: HashMap<Member, usize>,
    /// Each person's tickets by their numbers. Cancelling a token grants its ticket.
    waiting: HashMap<Member, BTreeMap<u64, CancellationToken>>,
    issued: u64,
}

/// A place, or a turn in the queue for one. Dropping it gives either up.
pub struct Ticket {
    places: Places,
    member: Member,
    /// Set if it had to queue.
    queued: Option<(u64, CancellationToken)>,
}

fn count_down<K: Hash + Eq>(counts: &mut HashMap<K, usize>, key: K) {
    if let Some(left @ 1..) = counts.remove(&key).map(|count| count - 1) {
        counts.insert(key, left);
    }
}

impl Ledger {
    /// What the member's tenant and the member hold, if there is room for one more.
    fn room(&self, member: Member) -> Option<(usize, usize)> {
        let held = (*self.tenants.get(&member.tenant).unwrap_or(&0), *self.people.get(&member).unwrap_or(&0));
        (self.taken < self.capacity.all && held.0 < self.capacity.tenant && held.1 < self.capacity.person)
            .then_some(held)
    }

    fn take(&mut self, member: Member) {
        self.taken += 1;
        *self.tenants.entry(member.tenant).or_default() += 1;
        *self.people.entry(member).or_default() += 1;
    }

    fn dequeue(&mut self, member: Member, number: u64) -> Option<CancellationToken> {
        let queue = self.waiting.get_mut(&member)?;
        let token = queue.remove(&number);
        if queue.is_empty() {
            self.waiting.remove(&member);
        }
        token
    }

    fn give_back(&mut self, member: Member) {
        self.taken -= 1;
        count_down(&mut self.tenants, member.tenant);
        count_down(&mut self.people, member);
        let firsts = self
            .waiting
            .iter()
            .filter_map(|(member, queue)| Some((self.room(*member)?, *queue.keys().next()?, *member)));
        if let Some((_, number, next)) = firsts.min_by_key(|(held, number, _)| (*held, *number)) {
            self.take(next);
            self.dequeue(next, number).inspect(|token| token.cancel());
        }
    }
}

impl Places {
    pub fn new(capacity: Capacity) -> Self {
        let (tenants, people, waiting) = Default::default();
        Self(Arc::new(Mutex::new(Ledger { capacity, taken: 0, tenants, people, waiting, issued: 0 })))
    }

    pub fn queue(&self, member: Member) -> Ticket {
        let mut ledger = self.0.lock();
        let mut queued = None;
        if ledger.room(member).is_some() {
            ledger.take(member);
        } else {
            ledger.issued += 1;
            let (number, token) = queued.insert((ledger.issued, CancellationToken::new()));
            ledger.waiting.entry(member).or_default().insert(*number, token.clone());
        }
        Ticket { places: self.clone(), member, queued }
    }

    pub fn try_take(&self, member: Member) -> Option<Ticket> {
        Some(self.queue(member)).filter(Ticket::is_granted)
    }

    pub async fn take(&self, member: Member) -> Ticket {
        let ticket = self.queue(member);
        ticket.granted().await;
        ticket
    }

    /// Whether any other tenant holds a place.
    pub fn has_others(&self, tenant: TenantId) -> bool {
        self.0.lock().tenants.keys().any(|other| *other != tenant)
    }

    pub fn waiting(&self) -> usize {
        self.0.lock().waiting.values().map(BTreeMap::len).sum()
    }
}

impl Ticket {
    pub fn is_granted(&self) -> bool {
        self.queued.as_ref().is_none_or(|(_, token)| token.is_cancelled())
    }

    pub async fn granted(&self) {
        if let Some((_, token)) = &self.queued {
            token.cancelled().await;
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut ledger = self.places.0.lock();
        if self.queued.as_ref().and_then(|(number, _)| ledger.dequeue(self.member, *number)).is_none() {
            ledger.give_back(self.member);
        }
    }
}

#[cfg(test)]
mod tests {
    use remuda_proto::UserId;

    use super::*;

    fn person(tenant: TenantId) -> Member {
        Member { tenant, user: UserId::fresh() }
    }

    #[test]
    fn a_free_place_goes_to_the_tenant_that_holds_fewest_however_late_it_came() {
        let places = Places::new(Capacity { all: 3, tenant: 3, person: 3 });
        let (busy, quiet) = (person(TenantId::fresh()), person(TenantId::fresh()));
        let mut held: Vec<_> = (0..3).map(|_| places.try_take(busy).unwrap()).collect();
        let (early, late) = (places.queue(busy), places.queue(quiet));
        held.pop();
        assert_eq!((early.is_granted(), late.is_granted()), (false, true));
        drop(late);
        assert!(early.is_granted());
    }

    #[test]
    fn a_person_leaves_room_for_colleagues_and_a_tenant_for_others() {
        let (places, tenant) = (Places::new(Capacity::new(10, 4)), TenantId::fresh());
        let take_all = |member| std::iter::from_fn(|| places.try_take(member)).collect::<Vec<_>>();
        let held = [person(tenant), person(tenant), person(tenant), person(TenantId::fresh())].map(take_all);
        assert_eq!(held.each_ref().map(Vec::len), [2, 2, 0, 2]);
        assert_eq!(places.waiting(), 0);
        drop(held);
        let ledger = places.0.lock();
        assert_eq!((ledger.taken, ledger.tenants.len(), ledger.people.len()), (0, 0, 0));
    }
}
