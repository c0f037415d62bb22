use super::*;

#[tokio::test]
async fn a_prompt_streams_and_is_logged_through_either_api() {
    for api in ["openai", "anthropic"] {
        let (cluster, session) = started(plan().set("REMUDA_MODEL_API", api)).await;
        let mut tab = session.follow().await;
        session.play(json!([[{"think": "Hm."}, {"words": 4, "perSecond": 100}]])).await;
        assert_eq!(tab.turn_end(1).await, completed());
        let expected = "permission/preset sandbox/mode approval/policy agent/inbox/spliced turn/start agent/inbox/spliced \
            step/start system/message user/message session/title model/context assistant/message step/end turn/end";
        assert_eq!(tab.types().join(" "), expected);
        let reply = tab.data("assistant/message")[0];
        let blocks = json!([{"type": "reasoning", "text": "Hm."}, {"type": "text", "text": "w0 w1 w2 w3 "}]);
        assert_eq!(reply["message"]["content"], blocks);
        assert_eq!(reply["usage"]["outputTokens"], 5);
        assert!(reply["usage"]["inputTokens"].as_u64() > Some(0));
        let outcome = json!({"kind": "committed", "eventType": "assistant/message", "seq": 11});
        assert_eq!(tab.ended, [(outcome, "w0 w1 w2 w3 ".to_owned())]);
        assert_eq!(tab.data("user/message")[0]["source"]["author"]["email"], "ann@acme.example");
        assert_eq!(tab.events, cluster.log(&session.id).await);
        cluster.finish().await;
    }
}

#[tokio::test]
async fn tabs_that_join_in_mid_reply_lose_and_double_nothing() {
    let (mut cluster, session) = started(plan().nodes(1, 2)).await;
    let elsewhere = session.via(cluster.address(1).await);
    let mut first = session.follow().await;
    session.play(json!([[{"words": 300, "perSecond": 300}, {"gate": "end"}]])).await;
    let mut tabs = Vec::new();
    for joined in 1..=8 {
        first.until(|tab| tab.live.len() > joined * 100).await;
        tabs.push(if joined % 2 == 0 { &session } else { &elsewhere }.follow().await);
    }
    cluster.model.open("end");
    for tab in &mut tabs {
        assert!(tab.live.starts_with("w0 w1 "));
        tab.turn_end(1).await;
        assert_eq!(tab.ended[0].1, (0..300).map(|index| format!("w{index} ")).collect::<String>());
    }
    cluster.finish().await;
}

#[tokio::test]
async fn the_model_sees_the_conversation_also_after_the_session_was_unloaded() {
    let (mut cluster, session) = started(plan().set("REMUDA_IDLE_UNLOAD", "100ms")).await;
    for (turn, reply) in [(1, "one"), (2, "two")] {
        session.prompt(&saying(reply)).await;
        session.follow().await.turn_end(turn).await;
        remuda_harness::eventually("the release", async || cluster.owner(&session).await.is_none().then_some(())).await;
    }
    let unloaded = async || (cluster.hosts[0].metric("remuda_sessions_loaded").await == 0.0).then_some(());
    remuda_harness::eventually("the gauge", unloaded).await;
    let request = cluster.model.received().pop().unwrap();
    let expected = [("user", saying("one")), ("assistant", "one".to_owned()), ("user", saying("two"))];
    let expected: Vec<_> = expected.iter().map(|(role, text)| json!({"role": role, "content": text})).collect();
    assert_eq!(request.body["messages"].as_array().unwrap()[1..], expected);

    let before = cluster.log(&session.id).await;
    session.follow().await;
    session.state().await;
    assert_eq!(cluster.log(&session.id).await, before, "watching appended something");
    cluster.finish().await;
}

#[tokio::test]
async fn awkward_text_comes_back_exactly() {
    let text = "nul \0 literal \\u0000 emoji 👩‍👩‍👧 rtl \u{202e}שלום \u{2028} \"quotes\" <b>\r\n'; DROP TABLE events; end";
    let (cluster, session) = started(plan()).await;
    let (mut tab, mut state) = (session.follow().await, session.state().await);
    session.play(json!([[{"say": text}, {"gate": "end"}]])).await;
    session.prompt(text).await;
    state.queue(&[text]).await;
    assert_eq!(session.call("session/rename", json!({"title": text})).await["title"], text);
    state.until("title", |frame| frame["value"] == text).await;
    assert_eq!(session.user.call("session/list", json!({})).await["items"][0]["projections"]["values"]["title"], text);
    cluster.model.open("end");
    tab.until(|tab| tab.data("user/message").len() == 2 && !tab.live.is_empty()).await;
    assert_eq!(tab.ended[0].1, text);
    let reloaded = session.follow().await;
    assert_eq!((&*reloaded.texts("assistant/message")[0], &*reloaded.texts("user/message")[1]), (text, text));
    assert_eq!(cluster.model.received()[1].prompt, text);
    cluster.finish().await;
}

#[tokio::test]
async fn repeating_any_call_is_harmless() {
    let (cluster, session) = started(plan()).await;
    let (ann, id) = (&session.user, &session.id);
    let twice = async |rpc_id: &str, method: &str, args: Value| {
        let (a, b) = tokio::join!(ann.call_as(rpc_id, method, args.clone()), ann.call_as(rpc_id, method, args));
        assert_eq!(a, b, "{method}");
        a.unwrap()
    };
    twice("create", "session/create", json!({})).await;
    let chosen = json!({"sessionId": "mine"});
    assert_eq!(ann.call("session/create", chosen.clone()).await, ann.call("session/create", chosen).await);
    assert_eq!(ann.call("session/list", json!({})).await["items"].as_array().unwrap().len(), 3);

    let (mut tab, mut state) = (session.follow().await, session.state().await);
    let prompt = session.prompt_args("queue", &held_at("never"));
    twice("a", "session/prompt", prompt.clone()).await;
    twice("b", "session/prompt", prompt).await;
    session.prompt("doomed").await;
    let item = state.queue(&["doomed"]).await["items"][0]["id"].clone();
    twice("remove", "session/updateQueue", json!({"sessionId": id, "itemId": item, "action": {"kind": "remove"}}))
        .await;
    let first_name = twice("rename", "session/rename", json!({"sessionId": id, "title": "First"})).await;
    twice("resume", "session/resume", json!({"sessionId": id})).await;
    twice("cancel", "session/cancel", json!({"sessionId": id})).await;

    // Late repeats must not undo what came after them.
    session.call("session/rename", json!({"title": "Second"})).await;
    session.prompt(&held_at("go")).await;
    assert_eq!(twice("rename", "session/rename", json!({"sessionId": id, "title": "First"})).await, first_name);
    twice("cancel", "session/cancel", json!({"sessionId": id})).await;
    cluster.model.open("go");
    assert_eq!(tab.turn_end(2).await, completed());
    assert_eq!(tab.texts("user/message"), [held_at("never"), held_at("go")]);
    assert_eq!(tab.data("session/title").pop().unwrap()["title"], "Second");
    cluster.finish().await;
}

#[tokio::test]
async fn the_log_checker_catches_broken_logs() {
    let (cluster, session) = started(plan()).await;
    session.play(json!([[{"call": "nothing", "args": {}}]])).await;
    let mut tab = session.follow().await;
    tab.turn_end(1).await;
    for missing in
        ["system/message", "step/start", "step/end", "tool/call", "tool/result", "turn/start", "agent/inbox/spliced"]
    {
        let mut events = tab.events.clone();
        events.remove(tab.types().iter().position(|kind| *kind == missing).unwrap());
        (0..).zip(&mut events).for_each(|(seq, event)| event["seq"] = seq.into());
        events.iter_mut().filter(|event| event["type"] == "session/title").for_each(|title| {
            *title = json!({"seq": title["seq"], "time": 0, "type": "x-gone", "ignorable": true, "data": {}})
        });
        assert!(remuda_harness::log_rules::check(&tab.snapshot["header"], &events).is_err(), "without {missing}");
    }
    cluster.finish().await;
}
