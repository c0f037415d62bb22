//! What failures and restarts cost.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use remuda_harness::{Cluster, Flow, Plan, Session, Signal, Tab};
use remuda_scripted_model::Keep;
use serde_json::{Value, json};

use crate::measure::{Samples, report};

const TRIALS: usize = 30;
const WARNINGS: &[&str] = &["gave this node up", "heartbeats fail", "Postgres", "Redis"];

/// Starts a reply that does not end, and returns once its text flows.
async fn talk(session: &Session, tab: &mut Tab, per_second: u32) {
    session.call("session/cancel", json!({})).await;
    tab.until(|tab| tab.live.is_empty()).await;
    session.play(json!([[{"words": 100_000, "perSecond": per_second}]])).await;
    tab.until(|tab| !tab.live.is_empty()).await;
    tab.ended.clear();
}

async fn new_text(tab: &mut Tab) {
    tab.until(|tab| !tab.ended.is_empty() && !tab.live.is_empty()).await;
}

/// So that faults fall at any point between two heartbeats.
async fn dither() {
    tokio::time::sleep(Duration::from_millis(fastrand::u64(..250))).await;
}

pub async fn takeover() {
    let measure = async |fault: &'static str| {
        let (mut cluster, mut links, mut times) =
            (crate::plan().nodes(0, 1).start().await, Vec::new(), Samples::default());
        cluster.allow(WARNINGS);
        let ann = cluster.ann().await;
        for _ in 0..TRIALS {
            while cluster.hosts.iter_mut().map(|host| usize::from(host.is_running())).sum::<usize>() < 3 {
                let (link, flag) = cluster.database_link().await;
                cluster.add_host(&[&flag]).await;
                links.push(link);
            }
            let session = ann.create(json!({})).await;
            let mut tab = session.follow().await;
            talk(&session, &mut tab, 50).await;
            let owner = cluster.owner(&session).await.unwrap();
            dither().await;
            let began = Instant::now();
            match fault {
                "kill -9" => cluster.hosts[owner].signal(Signal::KILL),
                "a freeze" => cluster.hosts[owner].signal(Signal::STOP),
                _ => links[owner].set(Flow::Held, Flow::Held),
            }
            new_text(&mut tab).await;
            times.0.push(began.elapsed());
            cluster.hosts[owner].stop(Signal::KILL).await;
            // Or Postgres would keep the dead node's connections.
            links[owner].set(Flow::Open, Flow::Open);
            session.call("session/cancel", json!({})).await;
        }
        report(&format!("from {fault} to new text in the tab"), times);
        cluster.finish().await;
    };
    join_all(["kill -9", "a freeze", "a cut from Postgres"].map(measure)).await;
}

/// One node takes all 500 over.
pub async fn mass_takeover() {
    let (mut cluster, mut times) = (crate::plan().start().await, Samples::default());
    let mut all = Vec::new();
    // The trials' calls are more than one person may make.
    for person in 0..10 {
        let user = cluster.user("acme", &format!("{person}@acme.example")).await;
        for _ in 0..50 {
            let session = user.create(json!({})).await;
            all.push((session.follow().await, session));
        }
    }
    for owner in 0..TRIALS {
        join_all(all.iter_mut().map(|(tab, session)| talk(session, tab, 10))).await;
        cluster.add_host(&[]).await;
        assert_eq!(cluster.hosts[owner].metric("remuda_turns_running").await, 500.0);
        dither().await;
        let began = Instant::now();
        cluster.hosts[owner].signal(Signal::KILL);
        join_all(all.iter_mut().map(|(tab, _)| new_text(tab))).await;
        times.0.push(began.elapsed());
    }
    report("from kill -9 to new text in all 500 sessions", times);
    cluster.finish().await;
}

/// Fifty sessions that talk and run commands without a break, until `work` is done. Half of them have no tab open.
async fn under_load(plan: Plan, work: impl AsyncFnOnce(&mut Cluster)) -> (Cluster, Vec<Vec<Value>>) {
    let mut cluster = Plan { keep: Keep::Prompts, ..plan }.nodes(3, 1).start().await;
    let (ann, done) = (cluster.ann().await, &AtomicBool::new(false));
    let sessions = join_all((0..50).map(|_| ann.create(json!({})))).await;
    let step = json!([{"words": 75, "perSecond": 50}, {"call": "bash", "args": {"command": "echo step >>log"}}]);
    let busy = sessions.iter().enumerate().map(async |(index, session)| {
        let _tab = if index % 2 == 0 { Some(session.state().await) } else { None };
        tokio::time::sleep(Duration::from_millis(30 * index as u64)).await;
        while !done.load(Ordering::Relaxed) {
            session.play(json!(vec![&step; 5])).await;
            while !session.page(json!({"maxMessages": 1})).await.to_string().contains("turn/end") {
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
        }
    });
    tokio::join!(join_all(busy), async {
        work(&mut cluster).await;
        done.store(true, Ordering::Relaxed);
    });
    let logs = join_all(sessions.iter().map(|session| cluster.log(&session.id))).await;
    for (session, log) in sessions.iter().zip(&logs) {
        let results: Vec<_> = log.iter().filter(|event| event["type"] == "tool/result").collect();
        assert!(results.iter().all(|result| result["data"]["meta"]["exitCode"] == 0), "a tool's result was lost");
        assert_eq!(session.get("log").await.len(), results.len() * "step\n".len());
    }
    let replies = logs.iter().flatten().filter(|event| event["type"] == "assistant/message").count();
    report(
        "model calls, and how many were repeated",
        format!("{replies}, {}", cluster.model.received().len() - replies),
    );
    (cluster, logs)
}

pub async fn rolling_restart() {
    let restart = async |cluster: &mut Cluster| {
        for old in 0..TRIALS {
            cluster.add_host(&[]).await;
            assert!(cluster.hosts[old].stop(Signal::TERM).await.success());
        }
    };
    let (cluster, logs) = under_load(crate::plan(), restart).await;
    // Between two replies of one turn: all the time in which neither the model nor a tool worked.
    let (mut moved, mut stayed) = (Samples::default(), Samples::default());
    for log in &logs {
        let (mut previous, mut in_tools) = (None::<&Value>, 0);
        for event in log {
            let (time, data) = (event["time"].as_i64().unwrap(), &event["data"]);
            match event["type"].as_str().unwrap() {
                "tool/started" => in_tools -= time,
                "tool/result" => in_tools += time,
                "assistant/message" => {
                    let epoch = |data: &Value| data["attemptId"].as_str().unwrap().split(':').next().map(str::to_owned);
                    if let Some(earlier) = previous.filter(|earlier| earlier["data"]["turn"] == data["turn"]) {
                        let waited =
                            data["stream"][0]["time"].as_i64().unwrap() - earlier["time"].as_i64().unwrap() - in_tools;
                        let samples = if epoch(&earlier["data"]) == epoch(data) { &mut stayed } else { &mut moved };
                        samples.0.push(Duration::from_millis(waited.unsigned_abs()));
                    }
                    (previous, in_tools) = (Some(event), 0);
                }
                _ => {}
            }
        }
    }
    report(&format!("the pause at a handover, restore included ({TRIALS} drains)"), moved);
    report("the same between steps that stay on one node", stayed);
    cluster.finish().await;
}

pub async fn saturation() {
    let spin = async |_: &mut Cluster| {
        let until = Instant::now() + Duration::from_secs(600);
        let spinners = 2 * std::thread::available_parallelism().unwrap().get();
        join_all((0..spinners).map(|_| tokio::task::spawn_blocking(move || while Instant::now() < until {}))).await;
    };
    let (mut cluster, logs) = under_load(crate::plan(), spin).await;
    let mut given_up = 0.0;
    for host in &mut cluster.hosts {
        given_up += host.metric("remuda_nodes_given_up_total").await;
    }
    let recovered = logs.iter().flatten().filter(|event| event["type"] == "turn/recovered").count();
    report("in ten minutes: nodes given up, turns taken over", format!("{given_up}, {recovered}"));
    cluster.finish().await;
}
