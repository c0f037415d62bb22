//! What one tenant may use of this gateway. One person may use half of that.

use std::time::{Duration, Instant};

use remuda_fair::{Capacity, Pace, Places, Rate, Ticket};
use remuda_proto::{Error, ErrorCode, Member};

/// A quiet spell saves this many seconds' worth of calls for a burst.
const BURST_SECONDS: u32 = 50;
/// While tenants share the gateway, each of a tenant's calls a second stands for this much of its calls' time.
const CALL_TIME: Duration = Duration::from_millis(1);
/// A tab opens its socket and a few streams, and all of a tenant's tabs may come back at once.
const OPENS_PER_SOCKET: u32 = 8;
/// Uploads in progress, each of which is held in memory.
const UPLOADS: usize = 16;

#[derive(Debug, Clone, Copy)]
pub struct TenantLimits {
    pub calls_per_second: u32,
    pub sockets: u32,
}

pub struct Limits {
    given: TenantLimits,
    calls: Rate,
    pace: Pace,
    opens: Rate,
    sockets: Places,
    pub uploads: Places,
}

fn refusal(limit: &'static str, amount: u32, unit: &str) -> Error {
    refuse(limit, format!("a tenant may have {amount} {unit} on a gateway, and one person half of that"))
}

fn refuse(limit: &'static str, message: String) -> Error {
    metrics::counter!("remuda_rate_limited_total", "limit" => limit).increment(1);
    Error::new(ErrorCode::RateLimited, message)
}

impl Limits {
    pub fn new(given: TenantLimits) -> Self {
        let TenantLimits { calls_per_second, sockets } = given;
        Self {
            calls: Rate::new(calls_per_second, calls_per_second.saturating_mul(BURST_SECONDS)),
            pace: Pace::new(CALL_TIME * calls_per_second),
            opens: Rate::new(calls_per_second, sockets.saturating_mul(OPENS_PER_SOCKET)),
            sockets: Places::new(Capacity::new(usize::MAX, sockets as usize)),
            uploads: Places::new(Capacity::of(UPLOADS)),
            given,
        }
    }

    pub fn call(&self, member: Member) -> Result<(), Error> {
        self.calls
            .allows(member)
            .then_some(())
            .ok_or_else(|| refusal("calls", self.given.calls_per_second, "calls a second"))
    }

    /// Runs a call when its tenant's pace allows.
    pub async fn paced<T>(&self, member: Member, call: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        self.pace.turn(member, self.sockets.has_others(member.tenant)).await.ok_or_else(|| {
            let share = CALL_TIME * self.given.calls_per_second;
            refuse("pace", format!("a tenant's calls may take {share:?} of each second on a gateway that others use"))
        })?;
        let began = Instant::now();
        let answer = call.await;
        self.pace.record(member.tenant, began.elapsed());
        answer
    }

    /// For a socket or a stream.
    pub fn open(&self, member: Member) -> Result<(), Error> {
        self.opens
            .allows(member)
            .then_some(())
            .ok_or_else(|| refusal("streams", self.given.calls_per_second, "new streams a second"))
    }

    pub fn socket(&self, member: Member) -> Result<Ticket, Error> {
        self.open(member)?;
        self.sockets.try_take(member).ok_or_else(|| refusal("sockets", self.given.sockets, "sockets"))
    }
}
