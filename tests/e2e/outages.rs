use remuda_harness::{Flow, Proxy, Site, eventually};

use super::*;

#[tokio::test]
async fn through_a_restart_of_postgres_text_flows_tools_live_and_nobody_takes_over() {
    let (mut cluster, talking) = started(plan().nodes(3, 1)).await;
    let working = talking.user.create(json!({})).await;
    let (mut tab, mut other) = (talking.follow().await, working.follow().await);
    // The reply lasts longer than a lease, and the outage lasts as long as the reply.
    talking.play(json!([[{"say": "before "}, {"gate": "down"}, {"words": 60, "perSecond": 10}]])).await;
    working.play(json!([[bash("until [ -e go ]; do sleep 0.05; done; echo lived")]])).await;
    tab.until(|tab| tab.live == "before ").await;
    other.nth(1, "tool/started").await;

    cluster.allow(&["Postgres", "heartbeats fail", "list of nodes"]);
    cluster.crash_postgres().await;
    cluster.model.open("down");
    let rename =
        async || talking.user.call_as("r", "session/rename", json!({"sessionId": talking.id, "title": "T"})).await;
    let (refused, ()) = tokio::join!(rename(), tab.until(|tab| tab.live.ends_with("w59 ")));
    assert_eq!((refused.unwrap_err()["code"].clone(), tab.ended.len()), (json!("gateway/unavailable"), 0));
    cluster.start_postgres().await;

    assert_eq!(tab.turn_end(1).await, completed());
    eventually("the call to work", async || rename().await.ok()).await;
    working.put("go", "").await;
    other.turn_end(1).await;
    assert_eq!(other.texts("tool/result"), ["lived\n"]);
    for host in &mut cluster.hosts {
        assert_eq!(host.metric("remuda_nodes_given_up_total").await, 0.0);
    }
    cluster.finish().await;
}

#[tokio::test]
async fn a_node_cut_from_postgres_opens_no_connection_and_kills_its_tools_when_it_learns() {
    let site = Site::serve(axum::Router::new().fallback("")).await;
    let mut cluster = plan().nodes(0, 1).set("REMUDA_ALLOW_HOSTS", site.rule()).start().await;
    let (link, flag) = cluster.database_link().await;
    cluster.add_host(&[&flag]).await;
    let session = cluster.ann().await.create(json!({})).await;
    let (mut tab, sleeper) = (session.follow().await, sandbox::marker());
    let late = format!(
        "sleep {sleeper} & until [ -e /tmp/go ]; do sleep 0.05; done; touch /tmp/trying; curl -s --noproxy '' http://{}/",
        site.rule()
    );
    session.play(json!([[bash(&late)]])).await;
    eventually("the command", async || sandbox::runs(&sleeper).then_some(())).await;
    cluster.add_host(&[]).await;
    cluster.allow(&["Postgres", "heartbeats fail", "gave this node up"]);
    link.set(Flow::Held, Flow::Held);
    assert_eq!((tab.turn_end(1).await, code(&tab.results()[0])), (completed(), "TOOL_OUTCOME_UNKNOWN"));

    let tmp = cluster.dir.path().join(format!("host-0/workspaces/{}/tmp", session.id));
    std::fs::write(tmp.join("go"), "").unwrap();
    eventually("the old command to try", async || tmp.join("trying").exists().then_some(())).await;
    session.bash("true").await;
    link.heal();
    eventually("the old command to die", async || (!sandbox::runs(&sleeper)).then_some(())).await;
    assert_eq!(site.requests(), [""; 0]);
    cluster.finish().await;
}

#[tokio::test]
async fn without_the_blob_store_a_turn_waits_and_says_so() {
    let (mut cluster, session) = started(plan()).await;
    let (mut tab, mut state) = (session.follow().await, session.state().await);
    session.bash("echo one >file").await;
    cluster.allow(&["files cannot be stored"]);
    cluster.blobs.stop().await;
    session.play(json!([[bash("echo two >>file")]])).await;
    state.until("workspace", |frame| frame["value"]["status"] == "waiting").await;
    tab.nth(1, "workspace/waiting").await;
    assert_eq!(tab.results().len(), 1);
    cluster.blobs.resume().await;
    assert_eq!(tab.turn_end(2).await, completed());
    state.until("workspace", |frame| frame["value"]["status"] == "ready").await;
    failover::replace_owner(&mut cluster, &session).await;
    assert_eq!(session.get("file").await, b"one\ntwo\n");
    cluster.finish().await;
}

#[tokio::test]
async fn a_cancel_logs_no_result_before_its_files_are_stored() {
    let (mut cluster, session) = started(plan()).await;
    let mut tab = session.follow().await;
    session.bash("echo one >file").await;
    cluster.allow(&["files cannot be stored"]);
    cluster.blobs.stop().await;
    session.play(json!([[bash("echo two >>file")]])).await;
    tab.nth(1, "workspace/waiting").await;
    session.call("session/cancel", json!({})).await;
    tab.nth(1, "turn/cancelled").await;
    cluster.blobs.resume().await;
    assert_eq!(tab.turn_end(2).await["kind"], "aborted");
    assert_eq!(tab.results()[1]["meta"]["exitCode"], 0);
    failover::replace_owner(&mut cluster, &session).await;
    assert_eq!(session.get("file").await, b"one\ntwo\n");
    cluster.finish().await;
}

#[tokio::test]
async fn a_redis_that_never_confirms_a_subscription_only_delays_snapshots() {
    let mut cluster = plan().start().await;
    let link = Proxy::to(([127, 0, 0, 1], cluster.redis.0.port).into()).await;
    let url = cluster.redis.0.url().replace(&cluster.redis.0.port.to_string(), &link.address.port().to_string());
    let slow = cluster.add_gateway(&["--redis-url", &url]).await;
    cluster.allow(&["Redis"]);
    link.set(Flow::Held, Flow::Held);
    let session = cluster.ann().await.create(json!({})).await;
    let elsewhere = session.via(cluster.address(slow).await);
    let mut state = elsewhere.state().await;
    session.prompt(&held_at("never")).await;
    session.prompt("waiting").await;
    state.queue(&["waiting"]).await;
    elsewhere.call("session/cancel", json!({})).await;
    state.until("session/queue", |queue| queue["paused"] == true).await;
    cluster.finish().await;
}
