use remuda_harness::{Flow, Proxy, Signal, User, eventually, remote};

use super::*;

/// Each person's calls and tokens.
async fn usage(user: &User) -> Vec<(String, u64, u64)> {
    let count = |row: &Value, field: &str| row[field].as_u64().unwrap();
    let tokens = |row: &Value| {
        ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"].map(|field| count(row, field))
    };
    let line =
        |row: &Value| (row["user"]["name"].as_str().unwrap().to_owned(), count(row, "calls"), tokens(row).iter().sum());
    user.call("tenant/usage", json!({})).await["rows"].as_array().unwrap().iter().map(line).collect()
}

fn logged_tokens(log: &[Value]) -> u64 {
    let counts = log.iter().filter_map(|event| event["data"]["usage"].as_object()).flat_map(|usage| usage.values());
    counts.map(|count| count.as_u64().unwrap()).sum()
}

#[tokio::test]
async fn usage_counts_each_reply_once_for_whoever_prompted_through_a_lost_answer_and_a_takeover() {
    let mut cluster = plan().nodes(0, 1).start().await;
    cluster.allow(&["wait for Postgres", "heartbeats fail", "gave this node up"]);
    let (link, flag) = cluster.database_link().await;
    cluster.add_host(&[&flag]).await;
    let (admin, bob) =
        (cluster.admin("acme", "admin@acme.example").await, cluster.user("acme", "bob@acme.example").await);
    let session = cluster.ann().await.create(json!({})).await;
    share(&session, "bob@acme.example", Some("prompter")).await;
    let mut tab = session.follow().await;

    session.prompt(&held_at("first")).await;
    tab.until(|tab| tab.live == "before ").await;
    link.set(Flow::Open, Flow::Held);
    cluster.model.open("first");
    eventually("the commit", async || (logged_tokens(&cluster.log(&session.id).await) > 0).then_some(())).await;
    link.reset();
    link.heal();
    tab.turn_end(1).await;
    let anns = logged_tokens(&tab.events);

    bob.session(&session.id).prompt(&held_at("second")).await;
    tab.until(|tab| tab.live == "before ").await;
    cluster.hosts[0].stop(Signal::KILL).await;
    cluster.add_host(&[]).await;
    cluster.model.open("second");
    tab.turn_end(2).await;
    let bobs = logged_tokens(&tab.events) - anns;
    let mut all = usage(&admin).await;
    all.sort();
    assert_eq!(all, [("ann".to_owned(), 1, anns), ("bob".to_owned(), 1, bobs)]);
    assert_eq!(usage(&bob).await, all[1..]);
    let report = bob.call("tenant/usage", json!({})).await;
    assert_eq!([&report["tenant"]["usedTokens"], &report["person"]["usedTokens"]], [anns + bobs, bobs]);
    let csv = String::from_utf8(bob.session("").download("usage.csv", &[]).await).unwrap();
    assert!(csv.lines().count() == 2 && csv.contains(",bob,bob@acme.example,default,scripted,1,"), "{csv}");
    assert_eq!(remuda(&cluster, &["admin", "usage", "--tenant", "acme"]).await.unwrap().lines().count(), 3);
    cluster.finish().await;
}

#[tokio::test]
async fn a_reply_that_is_cancelled_with_only_a_tool_call_written_is_charged() {
    let (cluster, session) = started(plan()).await;
    let mut tab = session.follow().await;
    session.play(json!([[bash("true"), {"gate": "never"}]])).await;
    eventually("the request", async || cluster.model.received().pop()).await;
    session.call("session/cancel", json!({})).await;
    tab.turn_end(1).await;
    let [(_, calls, tokens)] = usage(&session.user).await[..] else { panic!("nothing was charged") };
    assert!(calls == 1 && tokens > 100, "{calls} calls, {tokens} tokens");
    cluster.finish().await;
}

#[tokio::test]
async fn a_summary_that_is_cancelled_is_charged() {
    let link = Proxy::unaimed().await;
    let plan = plan().set("REMUDA_MODEL_URL", format!("http://{}/v1", link.address));
    let (cluster, session) = started(plan.set("REMUDA_MODEL_CONTEXT", 12_000)).await;
    link.aim(cluster.model.address);
    let mut tab = session.follow().await;
    session.play(json!([[{"words": 10_000}]])).await;
    tab.turn_end(1).await;
    link.set(Flow::Open, Flow::Held);
    session.prompt(&saying("never")).await;
    let request = eventually("the second request", async || cluster.model.received().into_iter().nth(1)).await;
    assert!(request.body.to_string().contains("<compaction-request>"));
    session.call("session/cancel", json!({})).await;
    tab.turn_end(2).await;
    let [(_, calls, tokens)] = usage(&session.user).await[..] else { panic!("nothing was charged") };
    assert!(calls == 2 && tokens > logged_tokens(&tab.events) + 10_000, "{calls} calls, {tokens} tokens");
    cluster.finish().await;
}

#[tokio::test]
async fn a_budget_stops_a_turn_before_its_next_model_call_and_refuses_prompts_until_it_is_raised() {
    let (mut cluster, session) = started(plan()).await;
    let (admin, bob) =
        (cluster.admin("acme", "admin@acme.example").await, cluster.user("acme", "bob@acme.example").await);
    admin.call("tenant/setPolicy", json!({"personMonthlyTokens": 1})).await;
    let (mut tab, prompt) =
        (session.follow().await, session.prompt_args("queue", &script(json!([[bash("true")], [{"say": "never"}]]))));
    session.call("session/prompt", prompt.clone()).await;
    assert_eq!(
        (&tab.turn_end(1).await["error"]["code"], cluster.model.received().len()),
        (&json!("BUDGET_EXCEEDED"), 1)
    );
    session.call("session/prompt", prompt).await;
    let refused = async |session: &Session| {
        session.try_call("session/prompt", session.prompt_args("queue", "more")).await.unwrap_err()
    };
    let error = refused(&session).await;
    assert!(
        error["code"] == "tenant/budget-exceeded" && error["message"].as_str().unwrap().contains("of ann"),
        "{error}"
    );

    // Stopping a reply is no way round the budget.
    let bobs = bob.create(json!({})).await;
    let mut bobs_tab = bobs.follow().await;
    bobs.prompt(&held_at("never")).await;
    bobs_tab.until(|tab| tab.live == "before ").await;
    bobs.call("session/cancel", json!({})).await;
    bobs_tab.turn_end(1).await;
    assert_eq!(refused(&bobs).await["code"], "tenant/budget-exceeded");

    remuda(
        &cluster,
        &["admin", "budget", "--tenant", "acme", "--user", "ann@acme.example", "--monthly-tokens", "1,000,000"],
    )
    .await
    .unwrap();
    session.prompt(&saying("again")).await;
    assert_eq!(tab.turn_end(2).await, completed());
    admin.call("tenant/setPolicy", json!({"monthlyTokens": 10})).await;
    assert!(refused(&session).await["message"].as_str().unwrap().contains("of the tenant"));
    sqlx::query("UPDATE monthly_usage SET month = month - interval '1 month'").execute(&cluster.sql).await.unwrap();
    session.prompt(&saying("a new month")).await;
    assert_eq!(tab.turn_end(3).await, completed());
    cluster.finish().await;
}

#[tokio::test]
async fn a_full_node_gives_its_next_place_to_the_tenant_that_has_fewest() {
    let mut cluster = plan().set("REMUDA_TURNS", 2).set("REMUDA_TURN_STEPS", 2).start().await;
    let (ann, eve) = (cluster.ann().await, cluster.user("rival", "eve@rival.example").await);
    // Waiting for a person holds no place.
    let asking = ann.create(json!({"permission": "ask"})).await;
    asking.play(json!([[bash("true")]])).await;
    approval(&mut asking.state().await).await;

    let mut tabs = Vec::new();
    for (user, gate) in [(&ann, "a"), (&ann, "b"), (&ann, "c"), (&eve, "d")] {
        let session = user.create(json!({})).await;
        tabs.push(session.follow().await);
        session.prompt(&held_at(gate)).await;
    }
    eventually("two turns to wait", async || {
        (cluster.hosts[0].metric("remuda_turns_waiting").await == 2.0).then_some(())
    })
    .await;
    cluster.model.open("a");
    tabs[3].until(|tab| tab.live == "before ").await;
    assert!(cluster.model.received().iter().all(|request| request.prompt != held_at("c")));
    cluster.model.open("d");
    cluster.model.open("c");
    assert_eq!(tabs[2].turn_end(1).await, completed());

    // One place is free, and a subagent works in its parent's.
    let session = eve.create(json!({})).await;
    assert_eq!(session.tool("subagent", json!({"description": "Help", "prompt": saying("helped")})).await, "helped");
    let mut tab = session.follow().await;
    session.play(json!([[call("job_list", json!({}))], [call("job_list", json!({}))], [{"say": "never"}]])).await;
    assert_eq!(tab.turn_end(2).await["error"]["code"], "STEP_LIMIT");
    cluster.finish().await;
}

#[tokio::test]
async fn calls_and_sockets_past_a_limit_are_refused_and_others_are_served() {
    let mut cluster = plan().nodes(0, 1).set("REMUDA_TENANT_CALLS", 2).set("REMUDA_TENANT_SOCKETS", 4).start().await;
    let (ann, bob, eve) = (
        cluster.ann().await,
        cluster.user("acme", "bob@acme.example").await,
        cluster.user("rival", "eve@rival.example").await,
    );
    let mut served = 0;
    let refusal = loop {
        match ann.try_call("user/me", json!({})).await {
            Ok(_) if served < 500 => served += 1,
            other => break other.unwrap_err(),
        }
    };
    assert!(served >= 50 && refusal["code"] == "gateway/rate-limited", "{served} {refusal}");
    let held = [ann.client.socket().await.unwrap(), ann.client.socket().await.unwrap()];
    assert!(remote(ann.client.socket().await.err().unwrap())["message"].as_str().unwrap().contains("4 sockets"));
    for user in [bob, eve] {
        user.call("user/me", json!({})).await;
        user.client.socket().await.unwrap();
    }
    drop(held);
    eventually("a socket's place", async || ann.client.socket().await.ok()).await;
    cluster.finish().await;
}
