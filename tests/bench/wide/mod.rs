//! Everything that people call, at a usual size and at ten times that.

mod calls;
mod tools;
pub mod transfers;

use std::time::{Duration, Instant};

use remuda_harness::{Cluster, Session, User};
use serde_json::json;

use crate::{
    logs,
    measure::{Samples, report},
};

const TRIALS: usize = 7;

/// A tenant, and in it one long conversation and one session with files.
struct World {
    cluster: Cluster,
    scale: usize,
    admin: User,
    long: Session,
    work: Session,
    times: Vec<(String, Duration)>,
}

impl World {
    /// At scale 1: 50 people, 200 sessions, 2,000 events in the long one, and 1,000 files of which 50 are changed.
    async fn make(scale: usize) -> Self {
        let mut cluster = crate::plan().set("REMUDA_MODEL_CONTEXT", 10_000_000).start().await;
        let admin = cluster.admin("acme", "ann@acme.example").await;
        admin_of_the_cluster(&cluster).await;
        for index in 0..50 * scale {
            admin.call("tenant/invite", json!({"email": format!("user{index}@acme.example")})).await;
        }
        let mut random = fastrand::Rng::with_seed(scale as u64);
        for _ in 0..200 * scale {
            let session = admin.create(json!({})).await;
            session.play(json!([[{"say": logs::prose(&mut random, 200)}]])).await;
        }
        let (long, work) = (logs::imported(&cluster, &admin, 200 * scale).await, admin.create(json!({})).await);
        let (directories, lines) = (20 * scale, 1000 * scale);
        work.bash(&format!(
            "git init -q; for d in $(seq {directories}); do mkdir d$d; seq -f \"let v%g = f($d);\" 5000 | split -l 100 - d$d/f; done
             seq -f 'line %g of a long file' {lines} >long.txt; git add .; git commit -qm Start"
        ))
        .await;
        work.bash(&format!("for d in $(seq {scale}); do sed -i s/v1/w1/ d$d/*; done")).await;
        sqlx::query("ANALYZE").execute(&cluster.sql).await.unwrap();
        Self { cluster, scale, admin, long, work, times: Vec::new() }
    }

    /// Times `work` on what `prepare` makes for each trial.
    async fn time_with<T, R>(
        &mut self,
        what: &str,
        prepare: impl AsyncFn(&Self, usize) -> T,
        work: impl AsyncFn(&Self, T) -> R,
    ) {
        let mut times = Samples::default();
        for trial in 0..TRIALS {
            let (prepared, began) = (prepare(self, trial).await, Instant::now());
            let _kept = work(self, prepared).await;
            times.0.push(began.elapsed());
        }
        self.times.push((what.to_owned(), times.quantile(0.5)));
    }

    async fn time<R>(&mut self, what: &str, work: impl AsyncFn(&Self) -> R) {
        self.time_with(what, async |_, _| (), async |world, ()| work(world).await).await;
    }
}

async fn admin_of_the_cluster(cluster: &Cluster) {
    let made = cluster.command(&["admin", "operator", "--user", "ann@acme.example"]).output().await.unwrap();
    assert!(made.status.success(), "{made:?}");
}

pub async fn run() {
    let mut columns = Vec::new();
    for scale in [1, 10] {
        let mut world = World::make(scale).await;
        world.calls().await;
        world.streams().await;
        world.routes().await;
        world.commands().await;
        world.tools().await;
        columns.push(world.times);
        world.cluster.abandon().await;
    }
    let mut rows: Vec<_> = columns[0].iter().zip(&columns[1]).collect();
    rows.sort_by_key(|(_, (_, large))| std::cmp::Reverse(*large));
    report("medians, slowest first", format!("{:>10} {:>10}", "usual", "ten times"));
    for ((what, usual), (_, large)) in rows {
        report(what, format!("{usual:>10.2?} {large:>10.2?}"));
    }
}
