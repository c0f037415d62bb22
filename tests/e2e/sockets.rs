use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use remuda_harness::{Flow, Proxy, eventually, soon};
use tokio_tungstenite::tungstenite::Message;

use super::*;

fn open(id: &str, endpoint: &str, request: Value) -> Message {
    Message::text(
        json!({"type": "open", "streamId": id, "endpoint": endpoint, "payload": {"args": {"request": request}}})
            .to_string(),
    )
}

fn padded(reply: &str, bytes: usize) -> String {
    saying(reply) + &" ".repeat(bytes)
}

#[tokio::test]
async fn a_silent_client_is_cut_and_a_slow_one_is_spared() {
    let (mut cluster, session) = started(plan()).await;
    session.prompt(&padded("ok", 600 << 10)).await;
    session.follow().await.turn_end(1).await;
    eventually("the socket to close", async || {
        (cluster.gateways[0].metric("remuda_sockets").await == 0.0).then_some(())
    })
    .await;

    // The snapshot needs 15 seconds on this link, which is more than five pings.
    let link = Proxy::to(session.user.address).await;
    link.set(Flow::Open, Flow::Delayed(Duration::from_millis(200)));
    let slow = session.via(link.address);
    let (_silent, mut idle) = (session.user.client.websocket().await.unwrap(), session.state().await);
    let mut slow_tab = slow.follow().await;
    eventually("the cut", async || (cluster.gateways[0].metric("remuda_sockets").await == 2.0).then_some(())).await;
    session.call("session/rename", json!({"title": "Still here"})).await;
    slow_tab.nth(2, "session/title").await;
    idle.until("title", |frame| frame["value"] == "Still here").await;
    cluster.finish().await;
}

#[tokio::test]
async fn a_tab_that_does_not_read_loses_its_stream_and_the_others_go_on() {
    let (mut cluster, session) = started(plan()).await;
    let mut stalled = session.user.client.websocket().await.unwrap();
    stalled.send(open("log", "session/follow", json!({"address": session.address()}))).await.unwrap();
    let mut tab = session.follow().await;
    session.prompt(&held_at("go")).await;
    session.prompt("edit me").await;
    let item = session.state().await.latest["session/queue"]["items"][0]["id"].clone();
    let edit = json!({"itemId": item, "action": {"kind": "edit", "content": [{"type": "text", "text": padded("ok", 2_000_000)}]}});
    for edits in 1.. {
        session.call("session/updateQueue", edit.clone()).await;
        stalled.send(Message::Pong(Default::default())).await.unwrap();
        if cluster.gateways[0].metric("remuda_stream_overflows_total").await == 1.0 {
            break;
        }
        assert!(edits < 40, "the backlog has no bound");
    }
    let last = loop {
        match soon("the error", stalled.next()).await.unwrap().unwrap() {
            Message::Text(text) if text.starts_with(r#"{"type":"error""#) => {
                break serde_json::from_str::<Value>(&text).unwrap();
            }
            _ => {}
        }
    };
    assert_eq!((&last["streamId"], &last["error"]["code"]), (&json!("log"), &json!("stream/overflow")));
    cluster.model.open("go");
    assert_eq!(tab.turn_end(2).await, completed());
    cluster.finish().await;
}

#[tokio::test]
async fn a_cancelled_stream_is_silent_and_its_id_is_free() {
    let (cluster, session) = started(plan()).await;
    let mut socket = session.user.client.websocket().await.unwrap();
    let mut exchange = async |frames: Vec<Message>| {
        for frame in frames {
            socket.send(frame).await.unwrap();
        }
        loop {
            if let Message::Text(text) = soon("a frame", socket.next()).await.unwrap().unwrap() {
                break serde_json::from_str::<Value>(&text).unwrap();
            }
        }
    };
    let id = "a \"quoted\" id";
    let snapshot = exchange(vec![open(id, "session/follow", json!({"address": session.address()}))]).await;
    assert_eq!((&snapshot["streamId"], snapshot["value"].get("assistantStream")), (&json!(id), None));
    let cancel = Message::text(json!({"type": "cancel", "streamId": id}).to_string());
    let ready = exchange(vec![cancel, open(id, "session/index", json!({}))]).await;
    assert_eq!(ready, json!({"type": "item", "streamId": id, "value": {"type": "ready"}}));
    session.prompt(&saying("unseen")).await;
    assert_eq!(exchange(vec![]).await["value"]["type"], "upsert");
    cluster.finish().await;
}
