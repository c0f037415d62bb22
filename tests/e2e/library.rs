//! Keeping sessions: fork, pin, archive, delete, search, and integrations' events.

use remuda_harness::{User, eventually, soon};

use super::*;

async fn listed(user: &User, args: Value) -> Vec<String> {
    let page = user.call("session/list", args).await;
    page["items"].as_array().unwrap().iter().map(|row| row["sessionId"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn a_fork_has_the_log_and_the_files_of_its_turn_and_outlives_its_source() {
    let (cluster, source) = started(plan().nodes(2, 1)).await;
    assert_eq!(source.try_call("session/fork", json!({})).await.unwrap_err()["code"], "gateway/input-invalid");
    let mut tab = source.follow().await;
    source.play(json!([[bash("echo one >a; mkdir empty; ln -s a link"), jobs::in_background("sleep 600")], [{"gate": "go"}]])).await;
    source.play(json!([[bash("echo two >a; touch later")]])).await;
    cluster.model.open("go");
    tab.turn_end(2).await;
    let end = tab.types().iter().position(|kind| *kind == "turn/end").unwrap();

    let args = json!({"sessionId": source.id, "atSeq": end + 2});
    let forked = source.user.call_as("f", "session/fork", args.clone()).await.unwrap();
    assert_eq!(source.user.call_as("f", "session/fork", args).await.unwrap(), forked);
    source.call("session/delete", json!({})).await;
    let fork = source.user.session(forked["sessionId"].as_str().unwrap());
    let (copy, state) = (fork.follow().await, fork.state().await);
    assert_eq!((&copy.events[..=end], copy.types()[end + 1]), (&tab.events[..=end], "session/end-seed"));
    assert_eq!((&copy.snapshot["header"]["parentSession"], copy.data("turn/start").len()), (&json!(source.id), 1));
    assert_eq!(
        (&state.latest["session/queue"]["items"], &state.latest["session/jobs"]["jobs"][0]["status"]),
        (&json!([]), &json!("failed"))
    );
    assert_eq!(fork.bash("ls; cat link").await, "a\nempty\nlink\none\n");
    cluster.finish().await;
}

#[tokio::test]
async fn a_fork_can_be_forked_at_a_turn_that_it_inherited() {
    let (cluster, source) = started(plan()).await;
    let mut tab = source.follow().await;
    source.bash("echo one >a").await;
    source.bash("echo two >a").await;
    tab.turn_end(2).await;
    let end = tab.types().iter().position(|kind| *kind == "turn/end").unwrap();
    let fork = source.user.session(source.call("session/fork", json!({})).await["sessionId"].as_str().unwrap());
    source.call("session/delete", json!({})).await;
    assert_eq!(fork.call("workspace/diff", json!({"turn": 1})).await["files"][0]["patch"], "@@ -0,0 +1 @@\n+one\n");
    let early = fork.call("session/fork", json!({"atSeq": end})).await;
    assert_eq!(fork.user.session(early["sessionId"].as_str().unwrap()).get("a").await, b"one\n");
    cluster.finish().await;
}

#[tokio::test]
async fn pinned_sessions_come_first_and_archived_ones_are_listed_apart() {
    let (cluster, first) = started(plan()).await;
    let ann = &first.user;
    let (second, third) = (ann.create(json!({})).await, ann.create(json!({})).await);
    first.call("session/pin", json!({"pinned": true})).await;
    let archive = json!({"sessionId": third.id, "archived": true});
    ann.call_as("once", "session/archive", archive.clone()).await.unwrap();
    assert_eq!(listed(ann, json!({})).await, [&*first.id, &second.id]);
    assert_eq!(listed(ann, json!({"archived": true})).await, [&*third.id]);
    third.call("session/archive", json!({"archived": false})).await;
    ann.call_as("once", "session/archive", archive).await.unwrap();
    assert_eq!(listed(ann, json!({})).await, [&*first.id, &third.id, &second.id]);
    cluster.finish().await;
}

#[tokio::test]
async fn delete_ends_the_work_and_removes_every_trace() {
    let (cluster, session) = started(plan()).await;
    let (mut tab, sleeper, mut index) =
        (session.follow().await, sandbox::marker(), session.user.open("session/index", json!({})).await);
    let helper = subagents::subagent(script(json!([[bash(&format!("sleep {sleeper}"))]])));
    session.play(json!([[bash("echo words >a; seq 100000; mkdir -p d/e; chmod 0 d")], [helper]])).await;
    eventually("the command", async || sandbox::runs(&sleeper).then_some(())).await;
    for _ in 0..2 {
        session.user.call_as("d", "session/delete", json!({"sessionId": session.id})).await.unwrap();
    }
    let ended = soon("the stream's end", async {
        loop {
            if let Err(error) = tab.read().await {
                break error;
            }
        }
    })
    .await;
    assert_eq!(ended["code"], "session/not-found");
    soon("the removal", async {
        while index.next().await.unwrap() != Some(json!({"type": "remove", "sessionId": session.id})) {}
    })
    .await;
    eventually("the kill", async || (!sandbox::runs(&sleeper)).then_some(())).await;
    assert_eq!(listed(&session.user, json!({})).await, [""; 0]);

    let count = "SELECT (SELECT count(*) FROM events) + (SELECT count(*) FROM calls) + (SELECT count(*) FROM checkpoints) \
        + (SELECT count(*) FROM search_terms) + (SELECT count(*) FROM workspaces) + (SELECT count(title) FROM sessions)";
    assert_eq!(sqlx::query_scalar::<_, i64>(count).fetch_one(&cluster.sql).await.unwrap(), 0);
    assert_eq!(cluster.blobs.objects(&session.id), []);
    assert_eq!(std::fs::read_dir(cluster.dir.path().join("host-0/workspaces")).unwrap().count(), 0);
    cluster.finish().await;
}

#[tokio::test]
async fn search_finds_words_and_chinese_in_the_callers_own_sessions() {
    let (mut cluster, first) = started(plan()).await;
    let (ann, second) = (&first.user, first.user.create(json!({})).await);
    first.tools(&[json!({"say": "我们修复了数据库连接池的泄漏。"})]).await;
    second.tools(&[json!({"say": format!("{} The Connection_pool leaked in Zürich.", "Preamble. ".repeat(50))})]).await;
    second.call("session/rename", json!({"title": "Stallion"})).await;
    let found = async |user: &User, query: &str| {
        user.call("session/search", json!({"query": query})).await["items"].as_array().unwrap().clone()
    };
    for (query, session, shown) in [
        ("连接池", &first, "数据库连接池"),
        ("漏", &first, "泄漏"),
        ("ZÜRICH leak", &second, "in Zürich"),
        (" stallion\0", &second, "Stallion"),
    ] {
        let hits = found(ann, query).await;
        assert!(
            hits.len() == 1
                && hits[0]["sessionId"] == session.id
                && hits[0]["snippet"].as_str().unwrap().contains(shown),
            "{query}: {hits:?}"
        );
    }
    for query in ["数据池", "pool 连接", "", "' & !"] {
        assert_eq!(found(ann, query).await, [Value::Null; 0], "{query}");
    }
    assert_eq!(found(&cluster.user("acme", "bob@acme.example").await, "连接池").await, [Value::Null; 0]);
    cluster.finish().await;
}

#[tokio::test]
async fn an_integrations_event_reaches_tabs_and_never_the_model() {
    let (cluster, session) = started(plan()).await;
    let mut tab = session.follow().await;
    let seq = session.call("session/emit", json!({"type": "x-review/progress", "data": {"note": "for people"}})).await
        ["seq"]
        .clone();
    tab.nth(1, "x-review/progress").await;
    assert_eq!((&tab.events[3]["seq"], &tab.events[3]["ignorable"]), (&seq, &json!(true)));
    let deep = (0..100).fold(json!({}), |inner, _| json!({"a": inner}));
    for args in [json!({"type": "turn/end", "data": {}}), json!({"type": "x-deep", "data": deep})] {
        assert!(session.try_call("session/emit", args).await.is_err());
    }
    session.bash("true").await;
    assert!(!cluster.model.received()[0].body.to_string().contains("for people"));
    cluster.finish().await;
}
