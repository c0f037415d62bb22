//! What one step of the agent costs.

use std::time::Duration;

use remuda_harness::{Plan, Session, cpu_time};
use remuda_scripted_model::Keep;
use serde_json::json;

use crate::measure::{Samples, report};

/// From one request to the model until the next, with a command in between: the sandbox, the checkpoint and all commits.
pub async fn command() {
    let mut cluster = Plan { keep: Keep::Prompts, ..crate::plan() }.start().await;
    let (ann, mut steps) = (cluster.ann().await, Samples::default());
    for _ in 0..10 {
        let session = ann.create(json!({})).await;
        session
            .bash("git init -q; for i in $(seq 100); do echo $i >$i.txt; done; git add .; git commit -qm Start")
            .await;
        let (before, mut tab) = (cluster.model.received().len(), session.follow().await);
        session.play(json!(vec![[json!({"call": "bash", "args": {"command": "true"}})]; 20])).await;
        tab.turn_end(2).await;
        steps.0.extend(
            cluster.model.received()[before..].windows(2).map(|pair| Duration::from_micros(pair[1].at - pair[0].at)),
        );
    }
    report("a step with a trivial command, in 100 files", steps);
    cluster.finish().await;
}

/// Takes `turns` turns in rounds of 25, and compacts after each round.
async fn converse(session: &Session, turns: usize) {
    let mut tab = session.follow_with(json!({"afterSeq": session.last_seq().await})).await;
    for _ in 0..turns / 25 {
        for _ in 0..25 {
            session.play(json!([[{"say": "A reply of some length. ".repeat(20)}]])).await;
        }
        tab.nth(25, "turn/end").await;
        session.user.call("commands/execute", json!({"agentId": session.id, "line": "/compact"})).await;
        tab.nth(1, "compaction/end").await;
        tab.events.clear();
    }
}

pub async fn compacted() {
    let mut cluster = crate::plan().start().await;
    let (ann, mut costs) = (cluster.ann().await, Vec::new());
    for history in [200, 5000] {
        let session = ann.create(json!({})).await;
        converse(&session, history).await;
        let before = cpu_time(cluster.hosts[0].pid);
        converse(&session, 1000).await;
        costs.push((cpu_time(cluster.hosts[0].pid) - before) / 1000);
        report(
            &format!("host CPU per step after {history} compacted turns"),
            format!("{:.2?}", costs[costs.len() - 1]),
        );
    }
    report("ratio", format!("{:.2}", costs[1].div_duration_f64(costs[0])));
    cluster.finish().await;
}
