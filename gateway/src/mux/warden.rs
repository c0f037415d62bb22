//! Ends the sockets and streams of people who have lost their access, and all sockets when the gateway stops.
//!
//! Each tenant has a version that rises with every loss. One small query asks for those, so Redis has no part in
//! this, and only a tenant whose version has moved has its sockets checked.

use std::{
    collections::{HashMap, HashSet},
    convert::Infallible,
    sync::{Arc, OnceLock},
    task::Waker,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use remuda_proto::{Error, Millis, TenantId};
use remuda_store::accounts::Identity;

use super::Sink;
use crate::{Gateway, calls::DEADLINE};

const INTERVAL: Duration = Duration::from_millis(250);
const DRAIN_STEP: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub enum Dismissal {
    /// Its credential is no longer good.
    Revoked,
    Stopping,
}

/// One socket.
pub struct Ward {
    pub identity: Arc<Identity>,
    pub streams: Mutex<Vec<Sink>>,
    /// Not a future, since the socket looks at it for every write, and polling one takes a lock.
    pub dismissal: OnceLock<Dismissal>,
    task: Waker,
}

impl Ward {
    fn dismiss(&self, why: Dismissal) {
        if self.dismissal.set(why).is_ok() {
            self.task.wake_by_ref();
        }
    }
}

struct Tenant {
    /// Every socket here had its access at this version or a later one.
    checked: i64,
    first_expiry: Millis,
    wards: HashMap<usize, Arc<Ward>>,
}

#[derive(Default)]
pub struct Warden(Mutex<HashMap<TenantId, Tenant>>);

impl Warden {
    pub fn enter(&self, identity: Arc<Identity>, task: Waker) -> Arc<Ward> {
        let mut tenants = self.0.lock();
        let empty = || Tenant { checked: i64::MAX, first_expiry: Millis::MAX, wards: HashMap::new() };
        let tenant = tenants.entry(identity.member.tenant).or_insert_with(empty);
        tenant.checked = tenant.checked.min(identity.access_version);
        tenant.first_expiry = tenant.first_expiry.min(identity.expires_at.unwrap_or(Millis::MAX));
        let ward = Arc::new(Ward { identity, streams: Mutex::default(), dismissal: OnceLock::new(), task });
        tenant.wards.insert(Arc::as_ptr(&ward).addr(), ward.clone());
        ward
    }

    pub fn leave(&self, ward: &Arc<Ward>) {
        let (mut tenants, id) = (self.0.lock(), ward.identity.member.tenant);
        if let Some(tenant) = tenants.get_mut(&id) {
            tenant.wards.remove(&Arc::as_ptr(ward).addr());
            if tenant.wards.is_empty() {
                tenants.remove(&id);
            }
        }
    }

    /// Once the gateway drains, dismisses its sockets evenly over the spread, so that they do not all come back at once.
    pub async fn drain(&self, gateway: &Gateway) -> Infallible {
        gateway.draining.cancelled().await;
        let end = Instant::now() + gateway.spread;
        loop {
            let chance = DRAIN_STEP.div_duration_f64(end.saturating_duration_since(Instant::now()).max(DRAIN_STEP));
            for tenant in self.0.lock().values() {
                let chosen = tenant.wards.values().filter(|_| fastrand::f64() < chance);
                chosen.for_each(|ward| ward.dismiss(Dismissal::Stopping));
            }
            tokio::time::sleep(DRAIN_STEP).await;
        }
    }

    pub async fn run(&self, gateway: &Gateway) -> Infallible {
        loop {
            tokio::time::sleep(INTERVAL).await;
            // The watch on the nodes reports an outage. Afterwards nothing counts as checked.
            if !matches!(tokio::time::timeout(DEADLINE, self.patrol(gateway)).await, Ok(Ok(()))) {
                self.0.lock().values_mut().for_each(|tenant| tenant.checked = -1);
            }
        }
    }

    async fn patrol(&self, gateway: &Gateway) -> remuda_store::Result<()> {
        let ids: Vec<_> = self.0.lock().keys().map(|tenant| tenant.0).collect();
        if ids.is_empty() {
            return Ok(());
        }
        let versions: HashMap<_, _> = gateway.store.access_versions(&ids).await?.into_iter().collect();
        for id in ids {
            // A deleted tenant has no version.
            let (version, id) = (versions.get(&id).copied().unwrap_or(i64::MAX), TenantId(id));
            let due = |tenant: &&mut Tenant| tenant.checked < version || tenant.first_expiry <= remuda_proto::now();
            let wards: Option<Vec<_>> = self.0.lock().get_mut(&id).filter(due).map(|tenant| {
                (tenant.checked, tenant.first_expiry) = (version, Millis::MAX);
                tenant.wards.values().cloned().collect()
            });
            if let Some(wards) = wards {
                let expiry = check(gateway, id, &wards).await?;
                self.0.lock().entry(id).and_modify(|tenant| tenant.first_expiry = tenant.first_expiry.min(expiry));
            }
        }
        Ok(())
    }
}

/// Returns when the first of the credentials that are left expires.
async fn check(gateway: &Gateway, tenant: TenantId, wards: &[Arc<Ward>]) -> remuda_store::Result<Millis> {
    let pass = |identity: &Identity| identity.credential.map_or(identity.member.user.0, |(id, _)| id);
    let passes: HashSet<_> = wards.iter().map(|ward| pass(&ward.identity)).collect();
    let streams: Vec<_> = wards.iter().map(|ward| ward.streams.lock().clone()).collect();
    let watched: Vec<Vec<_>> =
        streams.iter().map(|sinks| sinks.iter().filter_map(|sink| Some((sink, sink.session()?))).collect()).collect();
    let sessions: HashSet<_> = watched.iter().flatten().map(|(_, session)| session.0).collect();

    let good: HashMap<_, _> =
        gateway.store.still_admitted(tenant, &Vec::from_iter(passes)).await?.into_iter().collect();
    let audiences: HashMap<_, _> = gateway.store.audiences(&Vec::from_iter(sessions)).await?.into_iter().collect();
    let mut first_expiry = Millis::MAX;
    for (ward, watched) in wards.iter().zip(watched) {
        let identity = &ward.identity;
        let expiry = good.get(&pass(identity)).map(|stored| stored.or(identity.expires_at).unwrap_or(Millis::MAX));
        let expiry = expiry.filter(|expiry| *expiry > remuda_proto::now());
        for (sink, session) in watched {
            if expiry.is_none()
                || audiences.get(&session).and_then(|audience| audience.role(identity.member.user)).is_none()
            {
                sink.fail(&Error::not_found(&session.into()));
            }
        }
        match expiry {
            Some(expiry) => first_expiry = first_expiry.min(expiry),
            None => ward.dismiss(Dismissal::Revoked),
        }
    }
    Ok(first_expiry)
}
