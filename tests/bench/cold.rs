//! From asking for a session that is not in memory until its snapshot has come.

use std::time::Instant;

use remuda_harness::{Cluster, Session, Signal};
use serde_json::json;

use crate::{
    logs::{self, EVENTS_PER_TURN},
    measure::{Samples, ratio, report},
    peers::Dsh,
    tab::Tab,
};

const TRIALS: usize = 15;

async fn time(times: &mut Samples, mut tab: Tab, session: &Session) {
    let began = Instant::now();
    tab.open_streams(&[Tab::follow(session)]).await;
    times.0.push(began.elapsed());
}

/// Replaces the host node, and has the new one serve another session first.
async fn forget(cluster: &mut Cluster, other: &Session) {
    cluster.hosts.last_mut().unwrap().stop(Signal::TERM).await;
    cluster.add_host(&[]).await;
    Tab::open(other).await;
}

pub async fn run() {
    let mut cluster = crate::plan().start().await;
    let (ann, mut sessions, mut times) = (cluster.ann().await, Vec::new(), <[Samples; 3]>::default());
    for events in [5000, 1_000_000, 100] {
        sessions.push(logs::imported(&cluster, &ann, events / EVENTS_PER_TURN).await);
    }
    for _ in 0..TRIALS {
        forget(&mut cluster, &sessions[2]).await;
        for (times, session) in times.iter_mut().zip(&sessions[..2]) {
            time(times, Tab::bare(&ann).await, session).await;
        }
    }
    let [short, long, theirs] = &mut times;
    report("Remuda: 5,000 events", &short);
    report("Remuda: 1,000,000 events", &long);
    ratio("the long one to the short one", long.quantile(0.5), short.quantile(0.5));

    if crate::peers::wanted() {
        let dsh = Dsh::join().await;
        for _ in 0..TRIALS {
            let copy = sessions[0].call("session/fork", json!({})).await;
            let id = copy["sessionId"].as_str().unwrap();
            logs::terminal(&cluster, &ann, &["export", id, "--to-dsh", &dsh.home]).await;
            time(theirs, dsh.socket().await, &dsh.user.session(id)).await;
        }
        report("dsh: 5,000 events", &theirs);
        ratio("dsh's time to Remuda's", theirs.quantile(0.5), short.quantile(0.5));
    }
    cluster.abandon().await;
}
