//! What tabs cost while nothing happens.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use remuda_harness::{Cluster, resident_bytes};
use serde_json::json;

use crate::{
    measure::{Cpu, report},
    tab::Tab,
};

const TABS: usize = 10_000;
const SECONDS: u32 = 10;

fn resident(cluster: &Cluster) -> [f64; 2] {
    [&cluster.gateways[0], &cluster.hosts[0]].map(|process| resident_bytes(process.pid) as f64 / 1024.0)
}

pub async fn run() {
    for sessions in [100, TABS] {
        let mut cluster = crate::plan().start().await;
        let ann = cluster.ann().await;
        tokio::spawn(Tab::open(&ann.create(json!({})).await).await.idle());
        let before = resident(&cluster);
        let all: Vec<_> = stream::iter(0..sessions).map(|_| ann.create(json!({}))).buffered(16).collect().await;
        // Until the index has stopped reporting the new sessions.
        tokio::time::sleep(Duration::from_secs(5)).await;
        let opened = stream::iter(all.iter().cycle().take(TABS)).map(Tab::open).buffered(16);
        let tabs: Vec<_> = opened.map(|tab| tokio::spawn(tab.idle())).collect().await;

        let cpu = Cpu::of(&cluster);
        tokio::time::sleep(Duration::from_secs(SECONDS.into())).await;
        let (spent, after) = (Cpu::of(&cluster).since(cpu), resident(&cluster));
        assert!(!tabs.iter().any(|tab| tab.is_finished()), "a socket was closed");
        report("load", format!("{} tabs with three streams each, on {sessions} sessions", tabs.len()));
        report("gateway memory per idle tab", format!("{:.1} KB", (after[0] - before[0]) / TABS as f64));
        if sessions == TABS {
            report("host memory per watched, idle session", format!("{:.1} KB", (after[1] - before[1]) / TABS as f64));
        }
        report("CPU per second, pings included", spent.per(SECONDS));
        cluster.finish().await;
    }
}
