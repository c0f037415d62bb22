//! Breaks things, and mends each after a while. Faults overlap.

use std::{net::SocketAddr, time::Duration};

use remuda_local_stores::free_port;
use tokio::time::Instant;

use crate::{Cluster, Flow, Process, Proxy, Signal};

const HOSTS: usize = 3;
const MOST_HOSTS: usize = 5;
const PAST_A_LEASE: Duration = Duration::from_secs(7);
const GATEWAYS: usize = 2;

/// A place for a node: its disk, its address and its links stay while processes come and go.
struct Slot {
    is_host: bool,
    port: u16,
    database: (Proxy, String),
    /// In front of a host, while it has a process.
    inbound: Option<Proxy>,
    /// Its index among the cluster's hosts or gateways.
    process: Option<usize>,
    /// It is being stopped on purpose, or is frozen.
    busy: bool,
    wanted: bool,
}

enum Mend {
    Thaw(usize),
    Links(usize),
    Postgres,
    Redis,
    RedisLink,
    Blobs,
}

pub struct Injector {
    random: fastrand::Rng,
    slots: Vec<Slot>,
    redis_link: Proxy,
    mends: Vec<(Instant, Mend)>,
    problems: Vec<String>,
}

impl Injector {
    pub async fn start(cluster: &mut Cluster, seed: u64) -> Self {
        let mut slots = Vec::new();
        for index in 0..MOST_HOSTS + GATEWAYS {
            let (is_host, port, database) = (index < MOST_HOSTS, free_port().unwrap(), cluster.database_link().await);
            slots.push(Slot {
                is_host,
                port,
                database,
                inbound: None,
                process: None,
                busy: false,
                wanted: !(HOSTS..MOST_HOSTS).contains(&index),
            });
        }
        let redis_link = Proxy::to(([127, 0, 0, 1], cluster.redis.0.port).into()).await;
        let mut injector =
            Self { random: fastrand::Rng::with_seed(seed), slots, redis_link, mends: Vec::new(), problems: Vec::new() };
        injector.heal(cluster).await;
        injector
    }

    pub fn gateways(&self) -> Vec<SocketAddr> {
        self.slots.iter().filter(|slot| !slot.is_host).map(|slot| ([127, 0, 0, 1], slot.port).into()).collect()
    }

    fn process<'a>(&self, cluster: &'a mut Cluster, slot: usize) -> Option<&'a mut Process> {
        let Slot { is_host, process, .. } = self.slots[slot];
        if is_host { cluster.hosts.get_mut(process?) } else { cluster.gateways.get_mut(process?) }
    }

    /// Starts whatever is wanted and does not run, as a supervisor would.
    async fn supervise(&mut self, cluster: &mut Cluster) {
        for index in 0..self.slots.len() {
            if let Some(process) = self.process(cluster, index) {
                if process.is_running() {
                    continue;
                }
                // One that finds Postgres away at its start says so and ends.
                let output = process.output();
                if !self.slots[index].busy && output.iter().any(|line| line.contains("serving probes")) {
                    self.problems.push(format!("a process ended by itself: {:?}", output.last()));
                }
            }
            let redis = format!(
                "--redis-url={}",
                cluster
                    .redis
                    .0
                    .url()
                    .replace(&cluster.redis.0.port.to_string(), &self.redis_link.address.port().to_string())
            );
            let slot = &mut self.slots[index];
            (slot.process, slot.inbound, slot.busy) = (None, None, false);
            let listen = format!("--listen=127.0.0.1:{}", slot.port);
            if slot.wanted && slot.is_host {
                let inbound = slot.inbound.insert(Proxy::to(([127, 0, 0, 1], slot.port).into()).await);
                slot.process = Some(cluster.spawn_host(
                    index,
                    &[&listen, &slot.database.1, &redis, &format!("--advertise={}", inbound.address)],
                ));
            } else if slot.wanted {
                slot.process = Some(cluster.spawn_gateway(&[&listen, &slot.database.1, &redis]));
            }
        }
    }

    async fn mend_due(&mut self, cluster: &mut Cluster, by: Instant) {
        for (_, mend) in self.mends.extract_if(.., |(due, _)| *due <= by).collect::<Vec<_>>() {
            match mend {
                Mend::Thaw(slot) => {
                    self.process(cluster, slot).into_iter().for_each(|process| process.signal(Signal::CONT));
                    self.slots[slot].busy = false;
                }
                Mend::Links(slot) => {
                    self.slots[slot].inbound.iter().chain([&self.slots[slot].database.0]).for_each(Proxy::heal)
                }
                Mend::Postgres => cluster.start_postgres().await,
                Mend::Redis => cluster.redis.1 = cluster.redis.0.start().await.unwrap(),
                Mend::RedisLink => self.redis_link.heal(),
                Mend::Blobs => cluster.blobs.resume().await,
            }
        }
        self.supervise(cluster).await;
    }

    /// Mends everything, and returns what went wrong with processes.
    pub async fn heal(&mut self, cluster: &mut Cluster) -> Vec<String> {
        self.mend_due(cluster, Instant::now() + Duration::from_secs(3600)).await;
        let settled = async || {
            self.supervise(cluster).await;
            for index in (0..self.slots.len()).filter(|index| self.slots[*index].wanted) {
                let process = self.process(cluster, index).filter(|_| !self.slots[index].busy)?;
                process
                    .output()
                    .iter()
                    .find(|line| line.contains("joined the cluster") || line.contains("serving people"))?;
            }
            Some(())
        };
        crate::eventually("every node to run", settled).await;
        std::mem::take(&mut self.problems)
    }

    /// Waits about `gap`, then injects one fault and returns its name.
    pub async fn inject(&mut self, cluster: &mut Cluster, gap: Duration) -> &'static str {
        let mut due = Instant::now() + gap.mul_f64(0.5 + self.random.f64());
        loop {
            self.mend_due(cluster, Instant::now()).await;
            if Instant::now() >= due {
                // A fault whose target is broken already does not count.
                match self.try_one(cluster).await {
                    Some(name) => return name,
                    None => due = Instant::now() + gap / 10,
                }
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    async fn try_one(&mut self, cluster: &mut Cluster) -> Option<&'static str> {
        let (kind, host, gateway) =
            (self.random.u32(..100), self.random.usize(..MOST_HOSTS), MOST_HOSTS + self.random.usize(..GATEWAYS));
        let node = if self.random.u32(..3) == 0 { gateway } else { host };
        // One in five lasts longer than a lease.
        let mut lasts = Duration::from_millis(if self.random.u32(..5) == 0 {
            self.random.u64(4500..6000)
        } else {
            self.random.u64(100..1200)
        });
        let delay = Flow::Delayed(Duration::from_millis(self.random.u64(5..120)));
        let flows = [
            (Flow::Held, Flow::Held),
            (Flow::Held, Flow::Open),
            (Flow::Open, Flow::Held),
            (delay, delay),
            (Flow::Cut, Flow::Cut),
        ];
        let (there, back) = flows[self.random.usize(..flows.len())];
        let is_down = |mend: Mend| {
            self.mends.iter().any(|(_, other)| std::mem::discriminant(other) == std::mem::discriminant(&mend))
        };
        let link_is_free = |slot: usize| {
            self.slots[slot].process.is_some()
                && !self.mends.iter().any(|(_, mend)| matches!(mend, Mend::Links(own) if *own == slot))
        };

        let (name, mend) = match kind {
            0..14 => return self.signal(cluster, host, Signal::KILL).map(|()| "kill a host"),
            14..19 => return self.signal(cluster, gateway, Signal::KILL).map(|()| "kill a gateway"),
            19..28 => return self.signal(cluster, host, Signal::TERM).map(|()| "drain a host"),
            28..32 => return self.signal(cluster, gateway, Signal::TERM).map(|()| "drain a gateway"),
            32..38 if host >= HOSTS && !self.slots[host].wanted => {
                self.slots[host].wanted = true;
                return Some("add a host");
            }
            32..38 if host >= HOSTS => {
                self.signal(cluster, host, Signal::TERM)?;
                self.slots[host].wanted = false;
                return Some("remove a host");
            }
            38..52 => (self.signal(cluster, node, Signal::STOP).map(|()| "freeze a node")?, Mend::Thaw(node)),
            // Its last append arrives after another node has gone on with the log. All else is left in peace meanwhile,
            // since nodes give no peer up while their own heartbeats falter.
            52..56 if self.slots[host].process.is_some() && !self.slots[host].busy && !is_down(Mend::Postgres) => {
                self.mend_due(cluster, Instant::now() + PAST_A_LEASE * 2).await;
                self.slots[host].database.0.set(Flow::Held, Flow::Open);
                tokio::time::sleep(PAST_A_LEASE).await;
                lasts = Duration::ZERO;
                ("hold a host's appends past a takeover", Mend::Links(host))
            }
            56..66 if link_is_free(node) => {
                self.slots[node].database.0.set(there, back);
                ("break a link to Postgres", Mend::Links(node))
            }
            66..76 if link_is_free(node) => {
                self.slots[node].database.0.set(Flow::Open, Flow::Cut);
                lasts = lasts.min(Duration::from_millis(300));
                ("lose commit replies", Mend::Links(node))
            }
            76..88 if link_is_free(host) => {
                self.slots[host].inbound.as_ref()?.set(there, back);
                ("break a link to a host", Mend::Links(host))
            }
            88..91 if !is_down(Mend::RedisLink) => {
                self.redis_link.set(there, back);
                ("break the link to Redis", Mend::RedisLink)
            }
            91..94 if !is_down(Mend::Redis) => {
                cluster.redis.1.stop().await.unwrap();
                ("restart Redis", Mend::Redis)
            }
            94..97 if !is_down(Mend::Postgres) => {
                cluster.crash_postgres().await;
                ("crash Postgres", Mend::Postgres)
            }
            97.. if !is_down(Mend::Blobs) => {
                cluster.blobs.stop().await;
                ("take the blob store away", Mend::Blobs)
            }
            _ => return None,
        };
        self.mends.push((Instant::now() + lasts, mend));
        Some(name)
    }

    fn signal(&mut self, cluster: &mut Cluster, slot: usize, signal: Signal) -> Option<()> {
        let process =
            self.process(cluster, slot).filter(|process| !self.slots[slot].busy && !process.output().is_empty())?;
        process.is_running().then(|| process.signal(signal))?;
        self.slots[slot].busy = true;
        Some(())
    }
}
