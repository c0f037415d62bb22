use super::*;

fn events(page: &Value) -> Vec<Value> {
    page["records"].as_array().unwrap().iter().map(|record| record["event"].clone()).collect()
}

async fn take_turns(session: &Session, turns: u64) {
    let mut tab = session.follow().await;
    for turn in 1..=turns {
        session.prompt(&saying(&format!("reply {turn}"))).await;
    }
    tab.turn_end(turns).await;
}

#[tokio::test]
async fn pages_join_up_to_the_whole_log() {
    let (cluster, session) = started(plan()).await;
    take_turns(&session, 40).await;
    let window = json!({"minMessages": 9, "minTurns": 2});
    let tab = session.follow_with(json!({"turnWindow": window})).await;
    assert_eq!((tab.types()[0], tab.data("turn/start").len()), ("turn/start", 5));
    let (mut log, mut more) = (tab.events.clone(), tab.snapshot["hasMore"].clone());
    while more == true {
        let args = json!({"throughSeq": tab.snapshot["cursor"], "beforeSeq": log[0]["seq"], "turnWindow": window});
        let page = session.page(args).await;
        (log, more) = ([events(&page), log].concat(), page["hasMore"].clone());
    }
    assert_eq!(log, cluster.log(&session.id).await);
    assert_eq!(events(&session.page(json!({"maxMessages": 1})).await)[0]["type"], "assistant/message");
    assert_eq!(session.page(json!({"beforeSeq": 0})).await, json!({"records": [], "hasMore": false}));
    cluster.finish().await;
}

#[tokio::test]
async fn a_follower_resumes_after_its_seq_unless_it_is_too_far_behind() {
    let (cluster, session) = started(plan()).await;
    take_turns(&session, 5).await;
    let log = cluster.log(&session.id).await;
    for after in [4, log.len() - 1] {
        let tab = session.follow_with(json!({"afterSeq": after})).await;
        assert_eq!((&tab.snapshot["resumed"], &tab.events[..]), (&json!(true), &log[after + 1..]));
    }
    for args in [json!({"afterSeq": 4, "maxMessages": 2}), json!({"afterSeq": 9999})] {
        let tab = session.follow_with(args).await;
        assert_eq!((tab.snapshot.get("resumed"), tab.events.last()), (None, log.last()));
    }
    cluster.finish().await;
}

#[tokio::test]
async fn a_snapshot_of_heavy_messages_is_bounded_in_bytes() {
    let (cluster, session) = started(plan()).await;
    let mut tab = session.follow().await;
    for turn in 1..=4 {
        session.prompt(&format!("{}{}", saying("ok"), " ".repeat(1 << 20))).await;
        tab.turn_end(turn).await;
    }
    let snapshot = session.follow().await.snapshot;
    assert!(snapshot.to_string().len() < 5 << 20 && snapshot["hasMore"] == true);
    cluster.finish().await;
}

#[tokio::test]
async fn a_checkpoint_of_another_state_version_is_rebuilt_from_the_log() {
    let (mut cluster, session) = started(plan()).await;
    take_turns(&session, 3).await;
    let before = session.follow().await.snapshot["projections"].clone();
    assert!(cluster.hosts[0].stop(remuda_harness::Signal::TERM).await.success());
    let outdate = "UPDATE checkpoints SET state = convert_to(replace(replace(convert_from(state, 'UTF8'), \
        '\"stateVersion\":', '\"stateVersion\":9'), '\"outputTokens\":', '\"outputTokens\":9'), 'UTF8')";
    assert_eq!(sqlx::query(outdate).execute(&cluster.sql).await.unwrap().rows_affected(), 1);
    cluster.add_host(&[]).await;
    assert_eq!(session.follow().await.snapshot["projections"], before);
    cluster.finish().await;
}

#[tokio::test]
async fn the_list_is_paged_with_the_last_prompted_first() {
    let (cluster, oldest) = started(plan()).await;
    let ann = &oldest.user;
    for _ in 0..15 {
        futures_util::future::join_all((0..8).map(|_| ann.create(json!({})))).await;
    }
    oldest.prompt(&held_at("never")).await;
    let first = ann.call("session/list", json!({})).await;
    let second = ann.call("session/list", json!({"cursor": first["nextCursor"]})).await;
    let row = &first["items"][0];
    assert_eq!((&row["sessionId"], &row["running"], &row["blank"]), (&json!(oldest.id), &json!(true), &json!(false)));
    let rows = [&first, &second].into_iter().flat_map(|page| page["items"].as_array().unwrap());
    assert_eq!(rows.map(|row| row["sessionId"].as_str()).collect::<std::collections::HashSet<_>>().len(), 121);
    assert_eq!(second.get("nextCursor"), None);
    cluster.finish().await;
}
