//! How often a tenant, and each of its people, may do something.

use std::num::NonZeroU32;

use governor::{DefaultKeyedRateLimiter, Quota};
use remuda_proto::{Member, TenantId};

pub struct Rate {
    tenants: DefaultKeyedRateLimiter<TenantId>,
    people: DefaultKeyedRateLimiter<Member>,
}

impl Rate {
    /// One person gets half of what their tenant does.
    pub fn new(per_second: u32, burst: u32) -> Self {
        let quota = |share: u32| {
            let [rate, burst] = [per_second, burst].map(|all| NonZeroU32::new(all / share).unwrap_or(NonZeroU32::MIN));
            Quota::per_second(rate).allow_burst(burst)
        };
        Self { tenants: DefaultKeyedRateLimiter::keyed(quota(1)), people: DefaultKeyedRateLimiter::keyed(quota(2)) }
    }

    /// The person is asked first, so that what they are refused costs their colleagues nothing.
    pub fn allows(&self, member: Member) -> bool {
        self.people.check_key(&member).is_ok() && self.tenants.check_key(&member.tenant).is_ok()
    }
}
