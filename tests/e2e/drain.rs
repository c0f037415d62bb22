use futures_util::StreamExt;
use remuda_harness::{Signal, eventually, soon};
use tokio_tungstenite::tungstenite::Message;

use super::*;

pub const UNTIL_GO: &str = "until [ -e /tmp/go ]; do sleep 0.05; done";

/// Lets a command that waits with `UNTIL_GO` on that host end.
pub fn go(cluster: &Cluster, host: usize, session: &Session) {
    std::fs::write(cluster.dir.path().join(format!("host-{host}/workspaces/{}/tmp/go", session.id)), "").unwrap();
}

#[tokio::test]
async fn a_drain_lets_steps_tools_and_jobs_finish_and_repeats_nothing() {
    let (mut cluster, talking) = started(plan()).await;
    let ann = talking.user.clone();
    let (working, with_job, waiting) =
        (ann.create(json!({})).await, ann.create(json!({})).await, ann.create(json!({"permission": "ask"})).await);
    let mut tabs = [talking.follow().await, working.follow().await, with_job.follow().await, waiting.follow().await];
    talking.play(json!([[{"say": "before "}, {"gate": "go"}, bash("echo next")]])).await;
    working.play(json!([[bash(&format!("{UNTIL_GO}; echo done | tee file"))], [bash("cat file")]])).await;
    with_job.tools(&[jobs::in_background(&format!("{UNTIL_GO}; echo by the job >file"))]).await;
    waiting.play(json!([[bash("echo approved")]])).await;
    tabs[0].until(|tab| tab.live == "before ").await;
    tabs[1].nth(1, "tool/started").await;
    let mut state = waiting.state().await;
    approval(&mut state).await;

    let heir = cluster.add_host(&[]).await;
    cluster.hosts[0].signal(Signal::TERM);
    eventually("the handover of the session that waits", async || {
        (cluster.owner(&waiting).await == Some(heir)).then_some(())
    })
    .await;
    assert_eq!(cluster.hosts[0].ops("/readyz").await.status(), 503);
    let fresh = ann.create(json!({})).await;
    assert_eq!((cluster.owner(&fresh).await, cluster.owner(&with_job).await), (Some(heir), Some(0)));
    cluster.model.open("go");
    go(&cluster, 0, &working);
    go(&cluster, 0, &with_job);
    assert!(cluster.hosts[0].exit().await.success());

    decide(&waiting, &mut state, "allowed-once").await;
    for (tab, turn) in tabs.iter_mut().zip([1, 1, 2, 1]) {
        assert_eq!(tab.turn_end(turn).await, completed());
        assert!(
            tab.ended.iter().all(|(outcome, _)| outcome["kind"] == "committed")
                && tab.results().iter().all(|result| code(result) == "ok")
        );
    }
    assert_eq!(
        (tabs[1].texts("tool/result"), with_job.get("file").await),
        (vec!["done\n".to_owned(); 2], b"by the job\n".into())
    );
    assert_eq!(
        cluster.model.received().len(),
        tabs.iter().map(|tab| tab.data("assistant/message").len()).sum::<usize>()
    );
    cluster.finish().await;
}

#[tokio::test]
async fn when_the_grace_runs_out_the_node_still_exits_cleanly_and_the_turn_goes_on() {
    let (mut cluster, session) = started(plan().set("REMUDA_DRAIN_GRACE", "300ms")).await;
    let (mut tab, sleeper) = (session.follow().await, sandbox::marker());
    session.play(json!([[bash(&format!("sleep {sleeper}"))]])).await;
    eventually("the command", async || sandbox::runs(&sleeper).then_some(())).await;
    cluster.add_host(&[]).await;
    assert!(cluster.hosts[0].stop(Signal::TERM).await.success());
    assert_eq!((tab.turn_end(1).await, code(&tab.results()[0])), (completed(), "TOOL_OUTCOME_UNKNOWN"));
    eventually("the command to die", async || (!sandbox::runs(&sleeper)).then_some(())).await;
    cluster.finish().await;
}

#[tokio::test]
async fn a_job_that_outlasts_the_grace_is_ended_with_its_files_and_output_saved() {
    let (mut cluster, session) = started(plan().set("REMUDA_DRAIN_GRACE", "16s")).await;
    let (mut tab, mut state) = (session.follow().await, session.state().await);
    session.tools(&[jobs::in_background("echo printed; echo written >file; sleep 600")]).await;
    session.bash("until [ -s file ]; do sleep 0.01; done").await;
    cluster.add_host(&[]).await;
    cluster.hosts[0].signal(Signal::TERM);
    assert!(cluster.hosts[0].exit().await.success());
    let job = jobs::job(&mut state, 0, "failed").await;
    assert!(job["detail"].as_str().unwrap().contains("shutting down"), "{job}");
    tab.turn_end(3).await;
    let read = session.tools(&[call("job_output", json!({"job_id": job["id"]}))]).await;
    assert!(text(&read[0]).starts_with("printed\n"));
    assert_eq!(session.get("file").await, b"written\n");
    cluster.finish().await;
}

#[tokio::test]
async fn a_draining_gateway_closes_its_sockets_one_by_one() {
    let (mut cluster, session) = started(plan().set("REMUDA_DRAIN_SPREAD", "6s")).await;
    let sockets = futures_util::future::join_all((0..40).map(|_| session.user.client.websocket())).await;
    cluster.gateways[0].signal(Signal::TERM);
    let closing = sockets.into_iter().map(async |socket| {
        let mut socket = socket.unwrap();
        loop {
            if let Message::Close(frame) = socket.next().await.unwrap().unwrap() {
                return (u16::from(frame.unwrap().code), remuda_scripted_model::micros() / 100_000);
            }
        }
    });
    let closed: std::collections::BTreeSet<_> =
        soon("the sockets to close", futures_util::future::join_all(closing)).await.into_iter().collect();
    assert!(closed.len() > 3 && closed.iter().all(|(code, _)| *code == 1012), "{closed:?}");
    assert!(cluster.gateways[0].exit().await.success());
    cluster.finish().await;
}
