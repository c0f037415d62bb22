//! Spaces a tenant's calls by the time that they take, while other tenants are about.
//!
//! A count of calls cannot do this: one call costs twenty times what another does, and what a cluster can take
//! differs as much. A tenant that is alone is never slowed.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use remuda_proto::{Member, TenantId};

use crate::{Capacity, Places};

/// How long a tenant is about after its last call.
const PRESENCE: Duration = Duration::from_secs(60);
/// How far a quiet tenant may run ahead of its pace, as a page does when it loads.
const CREDIT: Duration = Duration::from_millis(250);
/// With a call's own deadline, this is still less than clients wait.
const LONGEST_WAIT: Duration = Duration::from_secs(4);
/// A call that takes longer is waiting for something, such as a takeover or a restore, and not working.
const MOST_COST: Duration = Duration::from_millis(10);
/// The newest call makes up this part of a tenant's usual cost.
const SMOOTHING: u32 = 8;

pub struct Pace {
    /// The seconds of calls that a tenant may have in each second.
    share: f64,
    ledger: Mutex<Ledger>,
    /// One call of each person waits for its time, and their others behind it, so that colleagues take turns.
    next_of_each: Places,
}

#[derive(Default)]
struct Ledger {
    accounts: HashMap<TenantId, Account>,
    /// The last two different tenants to call, newest first.
    callers: [Option<(TenantId, Instant)>; 2],
}

struct Account {
    /// When its calls so far are paid for.
    paid_at: Instant,
    usual_cost: Duration,
}

impl Ledger {
    /// Notes a call, and returns whether another tenant has made one lately.
    fn has_company(&mut self, tenant: TenantId, now: Instant) -> bool {
        let newest = self.callers[0].replace((tenant, now));
        if newest.is_some_and(|(other, _)| other != tenant) {
            self.callers[1] = newest;
        }
        self.callers[1].is_some_and(|(_, at)| now < at + PRESENCE)
    }
}

impl Pace {
    pub fn new(each_second: Duration) -> Self {
        let next_of_each = Places::new(Capacity { all: usize::MAX, tenant: usize::MAX, person: 1 });
        Self { share: each_second.as_secs_f64(), ledger: Mutex::default(), next_of_each }
    }

    /// Waits until the member's call may begin, or returns `None` if that is too far off. `watched` says that another
    /// tenant is about, though it may not call.
    pub async fn turn(&self, member: Member, watched: bool) -> Option<()> {
        let latest = Instant::now() + LONGEST_WAIT;
        let _next = tokio::time::timeout(LONGEST_WAIT, self.next_of_each.take(member)).await.ok()?;
        let wait = self.book(member.tenant, watched, Instant::now(), latest)?;
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
        Some(())
    }

    /// Charges a call in advance, at what the tenant's usually cost. Returns how long it has to wait.
    fn book(&self, tenant: TenantId, watched: bool, now: Instant, latest: Instant) -> Option<Duration> {
        let mut ledger = self.ledger.lock();
        let company = ledger.has_company(tenant, now) || watched;
        let account = ledger.accounts.entry(tenant).or_insert(Account { paid_at: now, usual_cost: MOST_COST / 4 });
        let due = if company { account.paid_at.max(now) } else { now };
        (due <= latest + CREDIT).then(|| {
            account.paid_at = due + account.usual_cost.div_f64(self.share);
            due.saturating_duration_since(now + CREDIT)
        })
    }

    pub fn record(&self, tenant: TenantId, took: Duration) {
        if let Some(account) = self.ledger.lock().accounts.get_mut(&tenant) {
            account.usual_cost = (account.usual_cost * (SMOOTHING - 1) + took.min(MOST_COST)) / SMOOTHING;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many calls of this cost begin in ten seconds, if each comes as soon as the last may begin.
    fn served(pace: &Pace, tenant: TenantId, cost_ms: u64, watched: bool, from: Instant) -> usize {
        let mut now = from;
        let call = |_: &usize| {
            now += pace.book(tenant, watched, now, now + LONGEST_WAIT).unwrap();
            pace.record(tenant, Duration::from_millis(cost_ms));
            now < from + Duration::from_secs(10)
        };
        (0..10_000).take_while(call).count()
    }

    #[test]
    fn a_tenant_in_company_gets_its_share_of_time_whatever_its_calls_cost() {
        for (cost_ms, expected) in [(1, 4000..4200), (4, 1000..1050), (60_000, 400..430)] {
            let pace = Pace::new(Duration::from_millis(400));
            let count = served(&pace, TenantId::fresh(), cost_ms, true, Instant::now());
            assert!(expected.contains(&count), "{count} calls of {cost_ms} ms");
        }
    }

    #[test]
    fn calls_that_are_refused_run_up_no_debt() {
        let (pace, tenant, now) = (Pace::new(Duration::from_millis(400)), TenantId::fresh(), Instant::now());
        assert_eq!((0..100_000).filter_map(|_| pace.book(tenant, true, now, now + LONGEST_WAIT)).count(), 681);
        let later = now + LONGEST_WAIT + CREDIT;
        assert_eq!(pace.book(tenant, true, later, later), Some(Duration::ZERO));
    }

    #[test]
    fn only_another_tenants_recent_call_slows_a_flood_and_that_tenant_never_waits() {
        let (pace, began) = (Pace::new(Duration::from_millis(400)), Instant::now());
        let (loud, quiet) = (TenantId::fresh(), TenantId::fresh());
        assert_eq!(served(&pace, loud, 4, false, began), 10_000);
        assert_eq!(pace.book(quiet, false, began, began), Some(Duration::ZERO));
        assert!((1000..1050).contains(&served(&pace, loud, 4, false, began)));
        assert_eq!(served(&pace, loud, 4, false, began + PRESENCE), 10_000);
    }
}
