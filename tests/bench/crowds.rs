//! What many tabs do to each other.

use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use remuda_harness::{Session, Signal, resident_bytes};
use serde_json::json;

use crate::{
    logs,
    measure::{Samples, megabytes, ratio, report},
    tab::{Tab, holds},
};

/// A gateway dies, and all its tabs go to one that has never seen their sessions.
pub async fn reconnect() {
    let mut cluster = crate::plan().nodes(1, 2).start().await;
    let (mut sessions, other) = (Vec::new(), cluster.address(1).await);
    for index in 0..1250 {
        let user = cluster.user("acme", &format!("user{index}@acme.example")).await;
        let session = logs::imported(&cluster, &user, 10).await;
        for _ in 0..4 {
            tokio::spawn(Tab::open(&session).await.idle());
            sessions.push(session.via(other));
        }
    }
    cluster.gateways[0].stop(Signal::KILL).await;
    let began = Instant::now();
    let come_back = |session: Session| tokio::spawn(async move { (Tab::open(&session).await, began.elapsed()) });
    let back = try_join_all(sessions.into_iter().map(come_back)).await.unwrap();
    let times = Samples(back.iter().map(|(_, time)| *time).collect());
    report("load", format!("{} tabs of 1,250 people, on sessions of 100 events", back.len()));
    report("until a tab is current", &times);
    report("until all are", format!("{:.2?}", times.quantile(1.0)));
    cluster.abandon().await;
}

pub async fn queue_change() {
    const CHANGES: usize = 100;
    let mut cluster = crate::plan().start().await;
    let session = cluster.ann().await.create(json!({})).await;
    let elsewhere = cluster.user("acme", "bob@acme.example").await.create(json!({})).await;
    session.play(json!([[{"gate": "never"}]])).await;
    let (mut watchers, mut bystanders) = (Vec::new(), Vec::new());
    for _ in 0..1000 {
        let mut tab = Tab::open(&session).await;
        watchers.push(tokio::spawn(async move {
            let mut seen = Vec::new();
            while seen.len() < CHANGES {
                let message = tab.next().await;
                while holds(&message, r#""type":"session/queue""#)
                    && holds(&message, &format!("change {}.", seen.len()))
                {
                    seen.push(Instant::now());
                }
            }
            (seen, tab)
        }));
    }
    for _ in 0..100 {
        bystanders.push(Tab::open(&elsewhere).await);
    }
    let disturbed = bystanders
        .into_iter()
        .map(|mut tab| tokio::spawn(async move { while holds(&tab.next().await, r#""streamId":"session/state""#) {} }));
    let disturbed: Vec<_> = disturbed.collect();

    let mut queue = session.state().await;
    for index in 0..5 {
        session
            .prompt(&format!("Queued prompt {index}, of the length that a sentence or two of instructions has."))
            .await;
    }
    let item = queue.until("session/queue", |frame| frame["items"][4].is_object()).await["items"][4]["id"].clone();
    let (mut clock, mut asked) = (tokio::time::interval(Duration::from_millis(100)), Vec::new());
    drop(queue);
    for index in 0..CHANGES {
        clock.tick().await;
        asked.push(Instant::now());
        let action = json!({"kind": "edit", "content": [{"type": "text", "text": format!("change {index}.")}]});
        session.call("session/updateQueue", json!({"itemId": item, "action": action})).await;
    }
    let seen = try_join_all(watchers).await.unwrap();
    let delays = seen.iter().flat_map(|(seen, _)| seen.iter().zip(&asked).map(|(seen, asked)| *seen - *asked));
    report("from an edit of the queue to each of 1,000 tabs", Samples(delays.collect()));
    report("of 100 tabs elsewhere, those that heard of it", disturbed.iter().filter(|task| task.is_finished()).count());
    disturbed.iter().for_each(|task| task.abort());
    cluster.abandon().await;
}

/// Four tabs read a reply while 10 MB of other events pass each second, first alone and then beside one that does not.
pub async fn stalled_tab() {
    let (mut cluster, mut worst) = (crate::plan().start().await, Vec::new());
    let (ann, gateway) = (cluster.ann().await, cluster.gateways[0].pid);
    for stalls in [false, true] {
        let (session, mut readers) = (ann.create(json!({})).await, Vec::new());
        for _ in 0..4 {
            let mut tab = Tab::open(&session).await;
            readers.push(tokio::spawn(async move { tab.reply().await }));
        }
        let _stalled = if stalls { Some(Tab::open(&session).await) } else { None };
        session.play(json!([[{"words": 1000, "perSecond": 50, "stamp": true}]])).await;
        let (mut clock, mut most) = (tokio::time::interval(Duration::from_millis(10)), 0);
        for _ in 0..2000 {
            clock.tick().await;
            session.call("session/emit", json!({"type": "x-bulk", "data": {"text": "x".repeat(100_000)}})).await;
            most = most.max(resident_bytes(gateway));
        }
        let delays = Samples(try_join_all(readers).await.unwrap().concat());
        report(if stalls { "with a tab that does not read" } else { "while all tabs read" }, &delays);
        report("the gateway's memory at most, while 200 MB pass", megabytes(most));
        worst.push(delays.quantile(0.99));
    }
    ratio("p99 with it to p99 without", worst[1], worst[0]);
    cluster.abandon().await;
}
