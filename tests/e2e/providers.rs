use super::*;

const KEY: &str = "sk-test-0123456789";

/// A response in OpenAI's format, from each event's delta and then a finish reason.
fn openai(deltas: &[&str], finish: &str) -> String {
    let events =
        deltas.iter().map(|delta| format!("data: {{\"choices\":[{{\"delta\":{delta}}}]}}\r\n\r\n: keep-alive\r\n\r\n"));
    let usage = r#"{"prompt_tokens":10,"completion_tokens":3,"prompt_cache_hit_tokens":8}"#;
    let last = format!(
        "data: {{\"choices\":[{{\"finish_reason\":\"{finish}\"}}],\"usage\":{usage}}}\r\n\r\ndata: [DONE]\r\n\r\n"
    );
    events.chain([last]).collect()
}

#[tokio::test]
async fn a_stream_split_at_every_byte_with_comments_and_broken_pairs_is_read() {
    let (cluster, session) = started(plan()).await;
    let mut tab = session.follow().await;
    let deltas = [
        r#"{"reasoning":"思考"}"#,
        r#"{"content":"é\ud83d"}"#,
        r#"{"content":"\ude00 \ud83d"}"#,
        r#"{"content":"\u0000"}"#,
    ];
    session.play(json!([[{"raw": openai(&deltas, "length")}]])).await;
    assert_eq!(tab.turn_end(1).await, json!({"kind": "max-tokens"}));
    let reply = tab.data("assistant/message")[0];
    assert_eq!(
        reply["message"]["content"],
        json!([{"type": "reasoning", "text": "思考"}, {"type": "text", "text": "é😀 \u{fffd}\0"}])
    );
    assert_eq!(reply["usage"], json!({"inputTokens": 2, "outputTokens": 3, "cacheReadTokens": 8}));
    session.prompt(&saying("next")).await;
    tab.turn_end(2).await;
    let messages = cluster.model.received().pop().unwrap().body["messages"].clone();
    assert!(messages.as_array().unwrap().iter().any(|message| message["reasoning"] == "思考"));
    cluster.finish().await;
}

#[tokio::test]
async fn calls_that_share_an_index_are_told_apart_and_bad_arguments_get_an_error() {
    let (cluster, session) = started(plan()).await;
    let piece = |id: &str, name: &str, arguments: &str| {
        json!({"tool_calls": [{"index": 0, "id": id, "function": {"name": name, "arguments": arguments}}]}).to_string()
    };
    let pieces = [
        piece("a", "bash", r#"{"command":"echo "#),
        piece("", "", r#"one"}"#),
        piece("b", "bash", r#"{"command":"echo two"}"#),
        piece("c", "bash", "{oops"),
    ];
    let results = session.tools(&[json!({"raw": openai(&pieces.each_ref().map(String::as_str), "stop")})]).await;
    assert_eq!(
        (text(&results[0]), text(&results[1]), code(&results[2])),
        ("one\n".into(), "two\n".into(), "INVALID_ARGUMENTS")
    );
    cluster.finish().await;
}

#[tokio::test]
async fn reasoning_goes_back_as_each_provider_demands_also_from_a_new_owner_and_a_fork() {
    for (api, model, proof) in [
        ("openai", "deepseek-test", r#""reasoning_content":"Hm.""#),
        ("anthropic", "claude-test", r#""signature":"signed-"#),
    ] {
        let (mut cluster, session) = started(plan().set("REMUDA_MODEL_API", api).set("REMUDA_MODEL", model)).await;
        let mut tab = session.follow().await;
        let call = json!({"call": "nothing", "args": {}});
        session.play(json!([[{"think": "Hm."}, call], [call], [{"say": "before "}, {"gate": "go"}]])).await;
        tab.until(|tab| tab.live == "before ").await;
        cluster.hosts[0].stop(remuda_harness::Signal::KILL).await;
        cluster.model.open("go");
        cluster.add_host(&[]).await;
        assert_eq!(tab.turn_end(1).await, completed());
        assert!(cluster.model.received().pop().unwrap().body.to_string().contains(proof));
        let fork = session.user.session(session.call("session/fork", json!({})).await["sessionId"].as_str().unwrap());
        fork.tools(&[bash("true")]).await;
        assert!(cluster.model.received().pop().unwrap().body.to_string().contains(proof));
        cluster.finish().await;
    }
}

#[tokio::test]
async fn a_failed_attempt_is_shown_and_retried_and_never_passes_as_complete() {
    let inside_200 = "data: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\",\"message\":\"busy\"}}\n\n";
    for api in ["openai", "anthropic"] {
        let (cluster, first) =
            started(plan().set("REMUDA_MODEL_API", api).set("REMUDA_MODEL_STALL_TIMEOUT", "5s")).await;
        let faults = [
            (json!([{"say": "half"}, {"cut": true, "times": 1}]), "TRANSPORT", 0),
            (json!([{"say": "half"}, {"gate": "never", "times": 1}]), "TIMEOUT", 0),
            (json!([{"raw": inside_200, "times": 1}, {"say": "half"}]), "SERVER", 0),
            (json!([{"fail": 429, "retryAfter": 1, "times": 1}, {"say": "half"}]), "RATE_LIMIT", 1000),
        ];
        let trials = faults.map(async |(mut acts, code, least_delay)| {
            let session = first.user.create(json!({})).await;
            let mut tab = session.follow().await;
            acts.as_array_mut().unwrap().push(json!({"say": " and whole"}));
            session.play(json!([acts])).await;
            assert_eq!(tab.turn_end(1).await, completed());
            assert_eq!(tab.texts("assistant/message"), ["half and whole"]);
            assert_eq!(tab.ended[0].0["eventType"], "assistant/attempt");
            let retry = tab.data("model/retry")[0];
            assert!(retry["failure"]["code"] == code && retry["delayMs"].as_u64() >= Some(least_delay), "{retry}");
        });
        futures_util::future::join_all(trials).await;
        cluster.finish().await;
    }
}

#[tokio::test]
async fn a_final_error_has_a_code_and_no_key_and_the_session_goes_on() {
    for (api, header, value) in
        [("openai", "authorization", format!("Bearer {KEY}")), ("anthropic", "x-api-key", KEY.to_owned())]
    {
        let (cluster, session) =
            started(plan().set("REMUDA_MODEL_API", api).set("REMUDA_MODEL_KEY", format!("{KEY}\r\n"))).await;
        let mut tab = session.follow().await;
        // Escaped in the prompt, so that only the provider's echo could put the key in the log.
        let failing = |status: u16| {
            script(json!([[{"fail": status, "message": format!("key {KEY}")}]])).replace("sk-", "\\u0073k-")
        };
        session.prompt(&failing(401)).await;
        session.prompt(&failing(400)).await;
        session.prompt(&saying("fine")).await;
        assert_eq!(
            tab.turn_end(1).await["error"],
            json!({"code": "AUTH", "status": 401, "message": "the provider refused the key"})
        );
        assert_eq!(
            tab.turn_end(2).await["error"],
            json!({"code": "INVALID_REQUEST", "status": 400, "message": "key [key]"})
        );
        assert_eq!(tab.turn_end(3).await, completed());
        assert!(!json!(tab.events).to_string().contains(KEY));
        assert_eq!(cluster.model.received()[0].headers[header], value);
        cluster.finish().await;
    }
}
