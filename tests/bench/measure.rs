//! Reading and printing figures.

use std::{fmt, time::Duration};

use remuda_harness::{Cluster, cpu_time};

pub fn report(what: &str, figure: impl fmt::Display) {
    println!("  {what:<52} {figure}");
}

pub fn ratio(what: &str, one: Duration, other: Duration) {
    report(what, format!("{:.2}×", one.div_duration_f64(other)));
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

/// The most memory that a process has held.
pub fn peak_bytes(pid: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<u64>().unwrap() * 1024
}

#[derive(Default)]
pub struct Samples(pub Vec<Duration>);

impl Samples {
    pub fn quantile(&self, share: f64) -> Duration {
        let (mut all, rank) = (self.0.clone(), (self.0.len() as f64 * share).ceil() as usize);
        *all.select_nth_unstable(rank.max(1) - 1).1
    }
}

impl fmt::Display for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "median {:.2?}, p99 {:.2?} ({} samples)", self.quantile(0.5), self.quantile(0.99), self.0.len())
    }
}

/// The CPU time of gateways, host nodes, Postgres and Redis.
#[derive(Clone, Copy)]
pub struct Cpu([Duration; 4]);

impl Cpu {
    pub fn of(cluster: &Cluster) -> Self {
        let nodes = [&cluster.gateways, &cluster.hosts].map(|nodes| nodes.iter().map(|node| cpu_time(node.pid)).sum());
        let stores = [&cluster.postgres.1, &cluster.redis.1].map(|store| cpu_time(store.pid().unwrap()));
        Self([nodes[0], nodes[1], stores[0], stores[1]])
    }

    pub fn since(self, earlier: Self) -> Self {
        Self(std::array::from_fn(|part| self.0[part].saturating_sub(earlier.0[part])))
    }

    pub fn per(self, count: u32) -> Self {
        Self(self.0.map(|time| time / count))
    }

    pub fn total(self) -> Duration {
        self.0.iter().sum()
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [gateway, host, postgres, redis] = self.0;
        write!(
            f,
            "{:.2?} (gateway {gateway:.2?}, host {host:.2?}, Postgres {postgres:.2?}, Redis {redis:.2?})",
            self.total()
        )
    }
}

/// The time from each `tool/started` to its result, which holds the tool's work, its checkpoint and one commit.
pub fn tool_times(log: &[serde_json::Value]) -> Samples {
    let times = |kind: &'static str| {
        log.iter().filter(move |event| event["type"] == kind).map(|event| event["time"].as_u64().unwrap())
    };
    Samples(
        times("tool/started")
            .zip(times("tool/result"))
            .map(|(start, end)| Duration::from_millis(end - start))
            .collect(),
    )
}
