use remuda_client::Items;
use remuda_harness::soon;

use super::*;

async fn next_row(index: &mut Items<Value>, holds: impl Fn(&Value) -> bool) -> Value {
    let find = async {
        loop {
            let item = index.next().await.unwrap().unwrap();
            if holds(&item["row"]) {
                return item["row"].clone();
            }
        }
    };
    soon("a row", find).await
}

#[tokio::test]
async fn tabs_on_two_gateways_get_the_same_log_and_queue_from_two_hosts() {
    let mut cluster = plan().nodes(2, 2).start().await;
    let (ann, second) = (cluster.ann().await, cluster.address(1).await);
    let mut owners = std::collections::HashSet::new();
    for round in 0.. {
        let session = ann.create(json!({})).await;
        let (elsewhere, gate) = (session.via(second), format!("gate-{round}"));
        let mut tabs =
            [(session.follow().await, session.state().await), (elsewhere.follow().await, elsewhere.state().await)];
        session.prompt(&held_at(&gate)).await;
        let queued = saying("queued");
        tokio::join!(session.prompt(&queued), elsewhere.prompt(&queued));
        assert_eq!(tabs[0].1.queue(&[&queued, &queued]).await, tabs[1].1.queue(&[&queued, &queued]).await);
        cluster.model.open(&gate);
        for (tab, _) in &mut tabs {
            tab.turn_end(3).await;
            assert_eq!(tab.events, cluster.log(&session.id).await);
        }
        assert_eq!(tabs[0].1.queue(&[]).await, tabs[1].1.queue(&[]).await);
        owners.insert(cluster.owner(&session).await.unwrap());
        if owners.len() == 2 && round >= 3 {
            break;
        }
        assert!(round < 40, "one host got every session");
    }
    let epochs: Vec<i64> =
        sqlx::query_scalar("SELECT DISTINCT epoch FROM sessions").fetch_all(&cluster.sql).await.unwrap();
    assert_eq!(epochs, [1], "a session had more than one owner");
    cluster.finish().await;
}

#[tokio::test]
async fn snapshots_travel_over_redis_and_arrive_without_it() {
    let (mut cluster, session) = started(plan()).await;
    let (mut state, mut index) = (session.state().await, session.user.open("session/index", json!({})).await);
    assert_eq!(index.next().await.unwrap().unwrap(), json!({"type": "ready"}));
    let (subscriber, (sender, mut heard)) = (remuda_bus::Subscriber::default(), tokio::sync::mpsc::unbounded_channel());
    let topic = remuda_bus::Topic::State(remuda_proto::SessionId(session.id.parse().unwrap()));
    let _subscription = subscriber.listen(topic, move |state| drop(sender.send(state.key)));
    let bus = remuda_bus::Bus::open(&cluster.redis.0.url()).unwrap();
    tokio::spawn(async move { subscriber.run(bus).await });
    let mut rename_until_heard = async || {
        while heard.try_recv().is_ok() {}
        remuda_harness::eventually("a frame on Redis", async || {
            session.call("session/rename", json!({"title": uuid::Uuid::new_v4()})).await;
            heard.try_recv().ok().filter(|key| key == "title")
        })
        .await
    };
    rename_until_heard().await;

    cluster.allow(&["Redis"]);
    cluster.redis.1.stop().await.unwrap();
    session.prompt(&held_at("never")).await;
    session.prompt("waiting").await;
    state.queue(&["waiting"]).await;
    next_row(&mut index, |row| row["running"] == true).await;

    cluster.redis.1 = cluster.redis.0.start().await.unwrap();
    rename_until_heard().await;
    session.call("session/cancel", json!({})).await;
    state.until("session/queue", |queue| queue["paused"] == true).await;
    next_row(&mut index, |row| row["running"] == false).await;
    cluster.finish().await;
}

#[tokio::test]
async fn the_index_shows_a_persons_own_sessions_alone() {
    let mut cluster = plan().nodes(1, 2).start().await;
    let (ann, bob) = (cluster.ann().await, cluster.user("acme", "bob@acme.example").await);
    let mut index = ann.via(cluster.address(1).await).open("session/index", json!({})).await;
    assert_eq!(index.next().await.unwrap().unwrap(), json!({"type": "ready"}));
    bob.create(json!({})).await;
    let session = ann.create(json!({})).await;
    assert_eq!(next_row(&mut index, |_| true).await["sessionId"], session.id);
    session.call("session/rename", json!({"title": "Named"})).await;
    assert_eq!(next_row(&mut index, |_| true).await["projections"]["values"]["title"], "Named");
    cluster.finish().await;
}

#[tokio::test]
async fn presence_counts_tabs_across_gateways() {
    let (mut cluster, session) = started(plan().nodes(1, 2)).await;
    let mut here = session.state().await;
    assert_eq!(here.latest["session/presence"]["users"][0]["name"], "ann");
    let elsewhere = session.via(cluster.address(1).await);
    let (mut there, closing) = (elsewhere.state().await, elsewhere.state().await);
    let tabs = |count: u64| move |frame: &Value| frame["users"][0]["tabs"] == count;
    here.until("session/presence", tabs(3)).await;
    there.until("session/presence", tabs(3)).await;
    drop(closing);
    here.until("session/presence", tabs(2)).await;
    cluster.gateways[1].stop(remuda_harness::Signal::KILL).await;
    here.until("session/presence", tabs(1)).await;
    cluster.finish().await;
}
