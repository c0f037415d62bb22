use super::*;

#[tokio::test]
async fn queued_prompts_can_be_edited_removed_and_promoted() {
    let (cluster, session) = started(plan()).await;
    let (mut tab, mut state) = (session.follow().await, session.state().await);
    let [a, b, c, edited, steered] = ["a", "b", "c", "edited", "steered"].map(saying);
    for prompt in [&held_at("go"), &a, &b, &c] {
        session.prompt(prompt).await;
    }
    let items = state.queue(&[&a, &b, &c]).await["items"].clone();
    let edit = json!({"kind": "edit", "content": [{"type": "text", "text": edited}]});
    for (index, action) in [edit, json!({"kind": "remove"}), json!({"kind": "steer"})].into_iter().enumerate() {
        session.call("session/updateQueue", json!({"itemId": items[index]["id"], "action": action})).await;
    }
    session.steer(&steered).await;
    let queue = state.queue(&[&c, &steered, &edited]).await;
    assert_eq!([0, 1, 2].map(|index| queue["items"][index]["placement"].clone()), ["steering", "steering", "queued"]);
    assert_eq!(queue["items"][2]["id"], items[0]["id"]);

    cluster.model.open("go");
    tab.turn_end(2).await;
    assert_eq!(tab.texts("user/message"), [held_at("go"), c, steered, edited]);
    assert_eq!(tab.texts("assistant/message"), ["before after", "steered", "edited"]);
    state.queue(&[]).await;
    let late = session.try_call("session/updateQueue", json!({"itemId": items[0]["id"], "action": {"kind": "remove"}}));
    assert_eq!(late.await.unwrap_err()["code"], "session/queue-item-not-found");
    cluster.finish().await;
}

#[tokio::test]
async fn cancel_keeps_the_partial_reply_and_pauses_the_queue() {
    let (cluster, session) = started(plan()).await;
    let (mut tab, mut state) = (session.follow().await, session.state().await);
    for prompt in [held_at("one"), held_at("two"), saying("three")] {
        session.prompt(&prompt).await;
    }
    tab.until(|tab| tab.live == "before ").await;
    session.call("session/cancel", json!({})).await;
    assert_eq!(tab.turn_end(1).await, json!({"kind": "aborted", "reason": {"kind": "user"}}));
    assert_eq!(tab.texts("assistant/message"), ["before "]);
    assert_eq!(tab.data("assistant/message")[0]["interrupted"], true);
    let queue = state.until("session/queue", |queue| queue["paused"] == true).await;
    assert_eq!(queue["items"].as_array().unwrap().len(), 2);
    assert_eq!(cluster.log(&session.id).await.last().unwrap()["type"], "turn/end");

    session.call("session/resume", json!({})).await;
    tab.until(|tab| tab.live == "before ").await;
    session.call("session/cancel", json!({})).await;
    session.prompt(&saying("four")).await;
    assert_eq!(tab.turn_end(4).await, completed());
    assert_eq!(tab.texts("assistant/message"), ["before ", "before ", "three", "four"]);
    assert_eq!(state.queue(&[]).await["paused"], false);
    cluster.finish().await;
}

#[tokio::test]
async fn a_cancel_before_any_text_leaves_a_session_that_goes_on() {
    let (cluster, session) = started(plan().set("REMUDA_MODEL_API", "anthropic")).await;
    let mut tab = session.follow().await;
    session.play(json!([[{"gate": "never"}]])).await;
    session.call("session/cancel", json!({})).await;
    session.prompt(&saying("fine")).await;
    assert_eq!(tab.turn_end(2).await, completed());
    assert_eq!(tab.ended[0].0["eventType"], "assistant/attempt");
    cluster.finish().await;
}

#[tokio::test]
async fn a_full_queue_has_a_bounded_frame_and_refuses_more() {
    let (cluster, session) = started(plan()).await;
    session.prompt(&held_at("never")).await;
    let long = "é".repeat(10_000);
    futures_util::future::join_all((0..256).map(|_| session.prompt(&long))).await;
    let refused = session.try_call("session/prompt", session.prompt_args("queue", "more")).await.unwrap_err();
    assert_eq!(
        (&refused["code"], &refused["message"]),
        (&json!("gateway/too-large"), &json!("the queue is full: at most 256 items"))
    );

    let queue = session.state().await.latest["session/queue"].clone();
    assert!(queue.to_string().len() < 1 << 20);
    assert_eq!(queue["items"][255]["truncated"], true);
    let whole = session.call("session/queueItem", json!({"itemId": queue["items"][255]["id"]})).await;
    assert_eq!(whole["item"]["message"]["content"][0]["text"], long);
    cluster.finish().await;
}
