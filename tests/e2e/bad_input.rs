use futures_util::{SinkExt, StreamExt};
use remuda_harness::soon;
use tokio_tungstenite::tungstenite::Message;

use super::*;

fn envelope(method: &str, request: &str) -> String {
    format!(
        r#"{{"type":"client-request","rpcId":"1","method":"{method}","payload":{{"args":{{"request":{request}}}}}}}"#
    )
}

#[tokio::test]
async fn a_bad_call_gets_an_error_that_names_its_cause_and_disturbs_nobody() {
    let (cluster, session) = started(plan()).await;
    let mut tab = session.follow().await;
    session.prompt(&held_at("go")).await;
    let prompt =
        |rest: &str| envelope("session/prompt", &format!(r#"{{"sessionId":"{}","requestId":"r",{rest}}}"#, session.id));
    let text = |text: &str| prompt(&format!(r#""content":[{{"type":"text","text":"{text}"}}]"#));
    let (invalid, too_large) = ("gateway/input-invalid", "gateway/too-large");
    for (method, body, status, code, cause) in [
        ("session/prompt", "{\"type\":".to_owned(), 400, invalid, "not valid JSON"),
        ("session/prompt", String::new(), 400, invalid, "not valid JSON"),
        ("session/prompt", "[".repeat(100_000), 400, invalid, "body"),
        ("session/prompt", "{}".to_owned(), 400, invalid, "missing field `type`"),
        ("session/cancel", text("hello"), 400, invalid, "method"),
        ("session/nothing", text("hello"), 404, "gateway/invocation-unavailable", "session/nothing"),
        ("session/prompt", text(&"x".repeat(70 << 20)), 413, too_large, "bytes"),
        ("session/prompt", text(&"x".repeat(3 << 20)), 200, too_large, "2097152 bytes"),
        ("session/prompt", text(" \\n"), 200, invalid, "empty"),
        ("session/prompt", text("half \\ud83d"), 200, invalid, "surrogate"),
        ("session/prompt", prompt(r#""mode":"shout","content":[]"#), 200, invalid, "request.mode"),
        ("session/prompt", prompt(r#""content":[{"type":"song"}]"#), 200, invalid, "request.content[0]"),
        ("session/create", envelope("session/create", r#"{"permision":"ask"}"#), 200, invalid, "permision"),
        ("session/list", envelope("session/list", r#"{"cursor":"x"}"#), 200, invalid, "cursor"),
    ] {
        let response = session.user.client.request(reqwest::Method::POST, method).body(body).send().await.unwrap();
        assert_eq!(response.status(), status, "{cause}");
        let answer: Value = serde_json::from_slice(&response.bytes().await.unwrap()).unwrap();
        let error = &answer["result"]["error"];
        assert!(error["code"] == code && error["message"].as_str().unwrap().contains(cause), "{cause}: {answer}");
        assert!(error["details"].is_object() && answer["result"]["ok"] == false);
    }
    let endless = futures_util::stream::repeat_with(|| Ok::<_, std::io::Error>(vec![b' '; 1 << 20])).take(80);
    let chunked =
        session.user.client.request(reqwest::Method::POST, "session/prompt").body(reqwest::Body::wrap_stream(endless));
    assert_eq!(chunked.send().await.unwrap().status(), 413);

    let saved_on_windows = format!("\u{feff}{}\r\n\r\n", envelope("session/list", "{}"));
    let listed =
        session.user.client.request(reqwest::Method::POST, "session/list").body(saved_on_windows).send().await.unwrap();
    assert!(listed.text().await.unwrap().contains(&session.id));
    cluster.model.open("go");
    assert_eq!(tab.turn_end(1).await, completed());
    assert_eq!(tab.texts("user/message").len(), 1);
    cluster.finish().await;
}

#[tokio::test]
async fn a_bad_frame_closes_its_own_socket_with_the_reason() {
    let (cluster, session) = started(plan()).await;
    let mut tab = session.follow().await;
    session.prompt(&held_at("go")).await;
    let open =
        json!({"type": "open", "streamId": "a", "endpoint": "session/index", "payload": {"args": {}}}).to_string();
    for (frames, code, cause) in [
        (vec![Message::text("{nope")], 1008, "not valid JSON"),
        (vec![Message::text(r#"{"type":"shout","streamId":"a"}"#)], 1008, "shout"),
        (vec![Message::text(r#"{"type":"cancel","streamId":"a","more":1}"#)], 1008, "more"),
        (vec![Message::text(&open), Message::text(&open)], 1008, "streamId"),
        (vec![Message::binary(vec![1])], 1008, "text"),
        (vec![Message::text("x".repeat(1 << 20))], 1009, "65536 bytes"),
    ] {
        let mut socket = session.user.client.websocket().await.unwrap();
        for frame in frames {
            socket.send(frame).await.unwrap();
        }
        let close = loop {
            if let Message::Close(close) = soon(cause, socket.next()).await.unwrap().unwrap() {
                break close.unwrap();
            }
        };
        assert!(u16::from(close.code) == code && close.reason.contains(cause), "{cause}: {close}");
    }
    cluster.model.open("go");
    assert_eq!(tab.turn_end(1).await, completed());
    cluster.finish().await;
}

#[tokio::test]
async fn a_bad_open_ends_only_its_own_stream() {
    let (cluster, session) = started(plan()).await;
    let socket = session.user.client.socket().await.unwrap();
    let first = async |endpoint: &str, args: Value| {
        let mut items = socket.open_named::<Value>(endpoint, &args);
        (soon(endpoint, items.next()).await.map_err(remuda_harness::remote), items)
    };
    assert_eq!(first("session/nothing", json!({})).await.0.unwrap_err()["code"], "gateway/invocation-unavailable");
    assert_eq!(first("session/follow", json!({"address": 7})).await.0.unwrap_err()["code"], "gateway/input-invalid");
    let mut open = Vec::new();
    for _ in 0..256 {
        let (ready, items) = first("session/index", json!({})).await;
        assert_eq!(ready, Ok(Some(json!({"type": "ready"}))));
        open.push(items);
    }
    assert_eq!(first("session/index", json!({})).await.0.unwrap_err()["code"], "gateway/rate-limited");
    cluster.finish().await;
}
