//! CPU per delivered token, with the latency that it costs, beside the peers under the same load.

use std::time::Duration;

use futures_util::future::try_join_all;
use remuda_harness::{Session, cpu_time};
use serde_json::json;
use tokio::task::JoinHandle;

use crate::{
    measure::{Cpu, Samples, ratio, report},
    peers::{Broker, Dsh},
    tab::Tab,
};

const SECONDS: u32 = 20;

#[derive(Clone, Copy)]
struct Load {
    sessions: u32,
    tabs: u32,
    per_second: u32,
}

/// It keeps its tab, so that no socket closes while CPU is counted.
type Reader = JoinHandle<(Vec<Duration>, Tab)>;

fn read(mut tab: Tab) -> Reader {
    tokio::spawn(async move { (tab.reply().await, tab) })
}

impl Load {
    fn new(sessions: u32, tabs: u32, per_second: u32) -> Self {
        report("load", format!("{sessions} sessions × {tabs} tabs, {per_second} tokens/s for {SECONDS} s"));
        Self { sessions, tabs, per_second }
    }

    fn words(self) -> u32 {
        self.per_second * SECONDS
    }

    fn deliveries(self) -> u32 {
        self.sessions * self.tabs * self.words()
    }

    async fn prompt(self, sessions: Vec<Session>) {
        // Spread over a second, so that the sessions' tokens do not arrive in step.
        let mut starts = tokio::time::interval(Duration::from_micros(1_003_000) / self.sessions);
        let script = json!([[{"words": self.words(), "perSecond": self.per_second, "stamp": true}]]);
        for session in sessions {
            starts.tick().await;
            let script = script.clone();
            tokio::spawn(async move { session.play(script).await });
        }
    }

    async fn collect(self, readers: Vec<Reader>) -> (Samples, Vec<Tab>) {
        let (delays, tabs): (Vec<_>, _) = try_join_all(readers).await.unwrap().into_iter().unzip();
        assert!(delays.iter().all(|delays| delays.len() == self.words() as usize), "a reply was cut short");
        if self.sessions > 100 {
            let edge = 2 * self.per_second as usize;
            let middle = delays.iter().flat_map(|delays| &delays[edge..delays.len() - edge]);
            report("delay without each reply's first and last 2 s", Samples(middle.copied().collect()));
        }
        (Samples(delays.concat()), tabs)
    }

    async fn on_remuda(self) -> Duration {
        let mut cluster = crate::plan().start().await;
        let (mut sessions, mut readers) = (Vec::new(), Vec::new());
        for index in 0..self.sessions {
            let session = cluster.user("acme", &format!("user{index}@acme.example")).await.create(json!({})).await;
            for _ in 0..self.tabs {
                readers.push(read(Tab::open(&session).await));
            }
            sessions.push(session);
        }
        let before = Cpu::of(&cluster);
        self.prompt(sessions).await;
        let (delays, _tabs) = self.collect(readers).await;
        let cost = Cpu::of(&cluster).since(before).per(self.deliveries());
        report("Remuda: CPU per delivered token", cost);
        report("Remuda: from the model to the tab", delays);
        cluster.finish().await;
        cost.total()
    }

    async fn on_dsh(self) -> Duration {
        let (dsh, mut sessions, mut readers) = (Dsh::join().await, Vec::new(), Vec::new());
        dsh.warm_up().await;
        for _ in 0..self.sessions {
            let session = dsh.user.create(json!({})).await;
            for _ in 0..self.tabs {
                readers.push(read(dsh.tab(&session).await));
            }
            sessions.push(session);
        }
        let before = cpu_time(dsh.pid);
        self.prompt(sessions).await;
        let (delays, _tabs) = self.collect(readers).await;
        self.report_peer("dsh", cpu_time(dsh.pid) - before, delays)
    }

    async fn on_broker(self, broker: Broker) -> Duration {
        let (running, mut readers) = (broker.start().await, Vec::new());
        for _ in 0..self.tabs {
            readers.push(read(running.subscribe().await));
        }
        let before = cpu_time(running.process.pid);
        let _publisher = running.publish(self.words(), self.per_second).await;
        let (delays, _tabs) = self.collect(readers).await;
        let cost = self.report_peer(broker.name(), cpu_time(running.process.pid) - before, delays);
        running.stop().await;
        cost
    }

    fn report_peer(self, name: &str, spent: Duration, delays: Samples) -> Duration {
        let cost = spent / self.deliveries();
        report(&format!("{name}: CPU per delivered token"), format!("{cost:.2?}"));
        report(&format!("{name}: from the model to the tab"), delays);
        cost
    }
}

pub async fn usual() {
    let load = Load::new(25, 4, 50);
    let ours = load.on_remuda().await;
    if crate::peers::wanted() {
        ratio("dsh's CPU to Remuda's", load.on_dsh().await, ours);
    }
}

pub async fn many_sessions() {
    Load::new(500, 4, 50).on_remuda().await;
}

pub async fn crowd() {
    let load = Load::new(1, 1000, 200);
    let (ours, mut best) = (load.on_remuda().await, Duration::MAX);
    if crate::peers::wanted() {
        for broker in [Broker::Bun, Broker::Nats, Broker::Nchan] {
            best = best.min(load.on_broker(broker).await);
        }
        ratio("the best broker's CPU to Remuda's", best, ours);
    }
}
