//! Twenty minutes in which sessions, sockets and people come and go.

use std::{
    fs,
    time::{Duration, Instant},
};

use remuda_harness::{Process, User, resident_bytes};
use serde_json::json;
use tokio::task::JoinSet;

use crate::{
    measure::{megabytes, report},
    tab::Tab,
};

const MINUTES: u32 = 20;
const SESSIONS_PER_MINUTE: u32 = 240;
/// Memory may be this much above the highest of minutes 3 to 6, and so may the counts of descriptors and tasks.
const GROWTH: f64 = 1.1;

/// One session's life. Every fourth runs a command, every third is cancelled, and every other one is deleted.
async fn visit(user: User, number: u32) {
    let session = user.create(json!({})).await;
    let (mut tab, other) = (Tab::open(&session).await, Tab::open(&session).await);
    session.play(json!([[{"words": 100, "perSecond": 50, "stamp": true}]])).await;
    assert_eq!(tab.reply().await.len(), 100);
    tab.until("turn/end").await;
    drop(other);
    if number.is_multiple_of(4) {
        assert_eq!(session.bash("echo done | tee note.txt").await.trim(), "done");
    }
    if number.is_multiple_of(3) {
        session.play(json!([[{"say": "Half"}, {"gate": "never"}]])).await;
        tab.until(r#""text":"Half""#).await;
        session.call("session/cancel", json!({})).await;
    }
    if number.is_multiple_of(2) {
        session.call("session/delete", json!({})).await;
    }
}

async fn holdings(process: &mut Process) -> [f64; 3] {
    let descriptors = fs::read_dir(format!("/proc/{}/fd", process.pid)).unwrap().count();
    [resident_bytes(process.pid) as f64, descriptors as f64, process.metric("remuda_tasks").await]
}

pub async fn run() {
    let (mut cluster, mut minutes, mut visits) = (crate::plan().start().await, Vec::new(), JoinSet::new());
    let (mut clock, began) = (tokio::time::interval(Duration::from_secs(60) / SESSIONS_PER_MINUTE), Instant::now());
    for minute in 1..=MINUTES {
        let mut samples = Vec::new();
        for number in (minute - 1) * SESSIONS_PER_MINUTE..minute * SESSIONS_PER_MINUTE {
            clock.tick().await;
            let user = cluster.user(&format!("team{}", number % 20), &format!("user{}@a.example", number / 3)).await;
            visits.spawn(visit(user, number));
            std::iter::from_fn(|| visits.try_join_next()).for_each(Result::unwrap);
            if number.is_multiple_of(16) {
                samples
                    .push([holdings(&mut cluster.gateways[0]).await, holdings(&mut cluster.hosts[0]).await].concat());
            }
        }
        let mean: [f64; 6] =
            std::array::from_fn(|part| samples.iter().map(|sample| sample[part]).sum::<f64>() / samples.len() as f64);
        let show =
            |own: &[f64]| format!("{}, {:.0} descriptors, {:.0} tasks", megabytes(own[0] as u64), own[1], own[2]);
        report(&format!("minute {minute}"), format!("gateway {}; host {}", show(&mean[..3]), show(&mean[3..])));
        minutes.push(mean);
    }
    visits.join_all().await;
    report("sessions", format!("{} in {:.0?}", MINUTES * SESSIONS_PER_MINUTE, began.elapsed()));
    for part in 0..6 {
        let settled = minutes[2..6].iter().map(|minute| minute[part]).fold(0.0, f64::max);
        assert!(minutes[minutes.len() - 1][part] <= settled * GROWTH, "figure {} of each line grew", part + 1);
    }
    cluster.finish().await;
}
