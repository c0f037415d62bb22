//! Uploads and downloads.

use std::time::Instant;

use remuda_harness::Signal;
use reqwest::Method;

use super::World;
use crate::{
    logs,
    measure::{megabytes, peak_bytes, report},
};

impl World {
    pub(super) async fn routes(&mut self) {
        let noise = async |world: &Self, _| Vec::from_iter((0..1_000_000 * world.scale).map(|_| fastrand::u8(..)));
        let attach = async |world: &Self, bytes| {
            world.long.transfer(Method::POST, "session/uploadFileBinary", &[("name", "a.bin")], bytes).await.unwrap()
        };
        self.time_with("POST session/uploadFileBinary, 1 MB", noise, attach).await;
        self.time("GET session.export", async |world| world.long.download("session.export", &[]).await).await;
        for route in ["workspace.patch", "workspace.archive", "usage.csv", "audit.csv"] {
            self.time(&format!("GET {route}"), async |world| world.work.download(route, &[]).await).await;
        }
        self.time_with("PUT workspace.file, 1 MB", noise, async |world, bytes| world.work.put("a.bin", bytes).await)
            .await;
        self.time("GET workspace.file, 1 MB", async |world| world.work.get("a.bin").await).await;
    }
}

/// Logs of 20 and 200 MB through the terminal client, each on nodes that have done nothing else.
pub async fn run() {
    for turns in [2000, 20_000] {
        let mut cluster = crate::plan().start().await;
        let (ann, log) = (cluster.ann().await, cluster.dir.path().join("log.jsonl"));
        logs::write(&log, turns, 1300);
        let size = megabytes(log.metadata().unwrap().len());
        let show = |cluster: &remuda_harness::Cluster, what: &str, began: Instant| {
            let [gateway, host] =
                [&cluster.gateways[0], cluster.hosts.last().unwrap()].map(|node| peak_bytes(node.pid));
            let memory = format!("gateway {}, host {}", megabytes(gateway), megabytes(host));
            report(&format!("{what} of {size}"), format!("{:.2?}; memory at most: {memory}", began.elapsed()));
        };
        let began = Instant::now();
        let session = logs::import(&cluster, &ann, &log).await;
        show(&cluster, "import", began);
        cluster.hosts[0].stop(Signal::TERM).await;
        cluster.add_host(&[]).await;
        for (what, file) in [("export", "out.zip"), ("Markdown", "out.md")] {
            let began = Instant::now();
            logs::terminal(&cluster, &ann, &["export", &session.id, "--output", file]).await;
            show(&cluster, what, began);
        }
        cluster.abandon().await;
    }
}
