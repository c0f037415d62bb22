use remuda_harness::eventually;

use super::*;

#[tokio::test]
async fn in_ask_mode_commands_and_writes_wait_and_the_first_answer_wins() {
    let mut cluster = plan().nodes(1, 2).set("REMUDA_IDLE_UNLOAD", "100ms").start().await;
    let session = cluster.ann().await.create(json!({"permission": "ask"})).await;
    session
        .play(json!([[call("glob", json!({"pattern": "*"})), bash("echo ran >>count"), write("refused", "x")]]))
        .await;
    let id = approval(&mut session.state().await).await["approvalId"].clone();
    assert_eq!(session.user.call("session/list", json!({})).await["items"][0]["waiting"], true);
    // Waiting for a person needs no owner, and a prompt meanwhile does not come between a call and its result.
    eventually("the release", async || cluster.owner(&session).await.is_none().then_some(())).await;
    session.steer(&saying("steered")).await;

    let (elsewhere, answer) =
        (session.via(cluster.address(1).await), json!({"approvalId": id, "outcome": "allowed-once"}));
    let (a, b) = tokio::join!(
        session.try_call("session/approve", answer.clone()),
        elsewhere.try_call("session/approve", answer)
    );
    assert_eq!(
        [a, b].into_iter().filter_map(Result::err).map(|error| error["code"].clone()).collect::<Vec<_>>(),
        ["interaction/settled"]
    );
    let unknown = session.try_call("session/approve", json!({"approvalId": "ask-99", "outcome": "rejected"})).await;
    assert_eq!(unknown.unwrap_err()["code"], "interaction/not-found");
    assert_eq!(decide(&session, &mut session.state().await, "rejected").await["toolName"], "write");

    let mut tab = session.follow().await;
    assert_eq!(tab.turn_end(1).await, completed());
    assert_eq!(tab.results().iter().map(code).collect::<Vec<_>>(), ["ok", "ok", "REJECTED"]);
    assert_eq!((tab.data("tool/started").len(), &tab.data("approval/decided")[0]["by"]["name"]), (2, &json!("ann")));
    assert_eq!(
        (session.get("count").await, tab.texts("assistant/message").pop()),
        (b"ran\n".into(), Some("steered".into()))
    );
    cluster.finish().await;
}

#[tokio::test]
async fn read_only_changes_no_file_until_the_mode_changes() {
    let mut cluster = plan().start().await;
    let session = cluster.ann().await.create(json!({"permission": "read-only"})).await;
    let results = session.tools(&[write("a", "x"), bash("touch a; touch /tmp/scratch && ls")]).await;
    assert!(code(&results[0]) == "READ_ONLY" && text(&results[1]).trim_end().ends_with("Read-only file system"));
    let mut state = session.state().await;
    session.call("session/setPermission", json!({"permission": "workspace-write"})).await;
    state.until("permissions", |frame| frame["value"]["currentValue"] == "workspace-write").await;
    assert_eq!(session.bash("touch a; ls").await, "a\n");

    session.user.call("commands/execute", json!({"agentId": session.id, "line": " /Permission ASK "})).await;
    session.play(json!([[bash("rm a")]])).await;
    let id = approval(&mut state).await["approvalId"].clone();
    session.call("session/cancel", json!({})).await;
    state.until("session/pending", |frame| frame["approvals"] == json!([])).await;
    let late = session.try_call("session/approve", json!({"approvalId": id, "outcome": "allowed-once"})).await;
    assert_eq!((late.unwrap_err()["code"].clone(), session.get("a").await), (json!("interaction/settled"), vec![]));
    cluster.finish().await;
}

#[tokio::test]
async fn a_question_is_answered_once() {
    let (cluster, session) = started(plan()).await;
    let (mut tab, mut state) = (session.follow().await, session.state().await);
    let questions = json!([{"id": "db", "question": "Which?", "options": [{"label": "Postgres"}]}]);
    session.play(json!([[call("ask_user_question", json!({"questions": questions}))]])).await;
    let asked = state.until("session/pending", |frame| frame["questions"][0].is_object()).await["questions"][0].clone();
    assert_eq!(asked["questions"], questions);
    let answer =
        |id: &str| json!({"questionId": asked["questionId"], "answers": [{"id": id, "selected": ["Postgres"]}]});
    assert_eq!(session.try_call("session/answer", answer("other")).await.unwrap_err()["code"], "gateway/input-invalid");
    session.call("session/answer", answer("db")).await;
    assert_eq!(session.try_call("session/answer", answer("db")).await.unwrap_err()["code"], "interaction/settled");
    tab.turn_end(1).await;
    assert_eq!(tab.texts("tool/result"), [r#"{"answers":[{"id":"db","selected":["Postgres"]}]}"#]);
    cluster.finish().await;
}
