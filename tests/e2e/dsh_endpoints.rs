use remuda_client::Items;
use remuda_harness::soon;

use super::*;

async fn until(stream: &mut Items<Value>, holds: impl Fn(&Value) -> bool) -> Value {
    loop {
        if let Some(item) = soon("an item", stream.next()).await.unwrap().filter(&holds) {
            return item;
        }
    }
}

#[tokio::test]
async fn dshs_streams_show_the_queue_and_approvals_of_what_the_caller_may_see() {
    let (mut cluster, session) = started(plan()).await;
    let (bob, private) =
        (cluster.user("acme", "bob@acme.example").await, session.user.create(json!({"permission": "ask"})).await);
    share(&session, "bob@acme.example", Some("approver")).await;
    session.call("session/setPermission", json!({"permission": "ask"})).await;
    for session in [&private, &session] {
        session
            .play(json!([
                [bash("echo hi")],
                [call("ask_user_question", json!({"questions": [{"id": "q", "question": "Which?"}]}))]
            ]))
            .await;
        approval(&mut session.state().await).await;
    }
    let long = "long ".repeat(1000);
    session.prompt(&long).await;

    let socket = bob.client.socket().await.unwrap();
    let [mut events, mut control, mut groups] =
        ["$events", "session/control", "workspace/follow"].map(|name| socket.open_named::<Value>(name, &json!({})));
    assert_eq!(until(&mut groups, |_| true).await["value"]["items"][0]["sessionIds"], json!([session.id]));
    let _follow = socket.open_named::<Value>("session/follow", &json!({"address": session.address()}));
    assert_eq!(
        until(&mut control, |item| item["key"] == "inbox").await["value"]["next-turn"][0]["content"][0]["text"],
        long
    );

    for (event, value) in [
        ("approval/request", json!("allowed-once")),
        ("user-questions/request", json!({"answers": [{"id": "q", "selected": [], "custom": "This"}]})),
    ] {
        let asked = until(&mut events, |item| item["type"] == "waterfall").await;
        assert_eq!([&asked["event"], &asked["agentId"]], [event, &session.id]);
        for _ in 0..2 {
            bob.call(
                "$events/result",
                json!({"clientId": "c", "eventId": asked["eventId"], "outcome": {"kind": "result", "value": value}}),
            )
            .await;
        }
        assert_eq!(until(&mut events, |item| item["type"] == "cancel").await["eventId"], asked["eventId"]);
    }
    assert_eq!(session.follow().await.turn_end(1).await, completed());

    let mut jobs = socket.open_named::<Value>("job/list", &json!({"sessionId": session.id}));
    assert_eq!(until(&mut jobs, |_| true).await["type"], "rows");
    share(&session, "bob@acme.example", None).await;
    until(&mut events, |item| item["event"] == "api-session/removed").await;
    until(&mut groups, |item| item["workspace"]["sessionIds"] == json!([])).await;
    while soon("the end of job/list", jobs.next()).await.is_ok() {}
    cluster.finish().await;
}
