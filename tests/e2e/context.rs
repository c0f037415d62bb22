use remuda_harness::Tab;

use super::*;

fn kinds(tab: &Tab) -> Vec<&str> {
    tab.data("user/message").iter().map(|message| message["source"]["kind"].as_str().unwrap()).collect()
}

fn last_request(cluster: &Cluster) -> String {
    cluster.model.received().pop().unwrap().body["messages"].to_string()
}

#[tokio::test]
async fn instructions_and_skills_are_given_when_they_change_and_the_prefix_stays() {
    let (cluster, session) = started(plan()).await;
    session.put("agents.md", "\u{feff}Use tabs.\r\n").await;
    session
        .put(
            ".agents/skills/ship/SKILL.md",
            "\u{feff}\r\n---\r\nname: release\r\ndescription: >\r\n  How to\r\n  ship\r\n---\r\nTag first.\r\n",
        )
        .await;
    assert!(session.tool("skill", json!({"name": "Release"})).await.ends_with("Tag first.\n"));
    session.bash("echo Use spaces. >agents.md").await;
    session.bash("true").await;
    let tab = session.follow().await;
    assert_eq!(
        kinds(&tab),
        ["workspace-instructions", "skill-catalog", "user", "user", "workspace-instructions", "user"]
    );
    let texts = tab.texts("user/message");
    assert!(
        texts[0].contains("\n\nUse tabs.\n</")
            && texts[1].contains("- release: How to ship\n")
            && texts[4].contains("Use spaces.")
    );
    for pair in cluster.model.received().windows(2) {
        let [earlier, later] = [0, 1].map(|index| pair[index].body["messages"].as_array().unwrap());
        assert!(later.starts_with(earlier) && pair[0].body["tools"] == pair[1].body["tools"]);
    }
    cluster.finish().await;
}

#[tokio::test]
async fn a_prompt_can_refer_to_another_session() {
    let (cluster, earlier) = started(plan()).await;
    earlier.tools(&[json!({"say": "The port is 4711."})]).await;
    earlier.call("session/rename", json!({"title": "Ports"})).await;
    let session = earlier.user.create(json!({})).await;
    let mut prompt = session.prompt_args("queue", &saying("ok"));
    prompt["content"].as_array_mut().unwrap().push(json!({"type": "session", "sessionId": earlier.id}));
    let accepted = session.call("session/prompt", prompt.clone()).await;
    let mut tab = session.follow().await;
    tab.turn_end(1).await;
    assert_eq!(kinds(&tab), ["session-reference", "user"]);
    assert_eq!(
        tab.data("user/message")[1]["source"]["references"],
        json!([{"sessionId": earlier.id, "title": "Ports"}])
    );
    assert!(last_request(&cluster).contains("[Assistant] The port is 4711."));
    earlier.call("session/delete", json!({})).await;
    assert_eq!(session.call("session/prompt", prompt).await, accepted);
    cluster.finish().await;
}

#[tokio::test]
async fn compact_replaces_on_the_surface_and_not_in_the_transcript() {
    let (cluster, session) = started(plan()).await;
    let compact = async || {
        session
            .user
            .call("commands/execute", json!({"agentId": session.id, "line": "/compact", "submittedAttachments": []}))
            .await
    };
    let mut tab = session.follow().await;
    compact().await;
    assert_eq!(tab.nth(1, "command/done").await["kind"], "error");
    session.put("AGENTS.md", "Use tabs.").await;
    session.bash("echo ancient history").await;
    let command = compact().await["commandId"].clone();
    tab.nth(1, "compaction/end").await;
    assert_eq!(
        (&tab.data("command/done")[1]["commandId"], &tab.data("command/done")[1]["kind"]),
        (&command, &json!("success"))
    );
    session.bash("true").await;
    let request = last_request(&cluster);
    assert!(request.contains("A scripted summary.") && request.contains("Use tabs.") && !request.contains("ancient"));
    assert_eq!(session.follow().await.texts("tool/result")[0], "ancient history\n");
    cluster.finish().await;
}

#[tokio::test]
async fn a_turn_compacts_near_the_limit_and_on_the_providers_overflow_error() {
    let cases = [("pressure", "REMUDA_MODEL_CONTEXT", "12000"), ("overflow", "REMUDA_MODEL", "scripted-40000")];
    for ((cause, variable, value), api) in cases.into_iter().flat_map(|case| [(case, "openai"), (case, "anthropic")]) {
        let (cluster, session) = started(plan().set(variable, value).set("REMUDA_MODEL_API", api)).await;
        session.put("AGENTS.md", "Use tabs.").await;
        let mut tab = session.follow().await;
        session.play(json!(vec![[bash("seq 2000")]; 8])).await;
        assert_eq!(tab.turn_end(1).await, completed());
        assert_eq!(
            (&tab.data("compaction/requested")[0]["cause"], &tab.data("compaction/end")[0]["turn"]),
            (&json!(cause), &json!(1))
        );
        let request = last_request(&cluster);
        assert!(
            request.len() < 20_000 && request.contains("A scripted summary.") && request.contains("Use tabs."),
            "{cause}"
        );
        cluster.finish().await;
    }
}

#[tokio::test]
async fn a_prompt_longer_than_the_context_fails_its_own_turn_alone() {
    let (cluster, session) = started(plan().set("REMUDA_MODEL", "scripted-20000")).await;
    let mut tab = session.follow().await;
    session.prompt(&(saying("never") + &"x".repeat(100_000))).await;
    assert_eq!(tab.turn_end(1).await["error"]["code"], "CONTEXT_WINDOW_EXCEEDED");
    session.prompt(&saying("fine")).await;
    assert_eq!((tab.turn_end(2).await, tab.texts("assistant/message")), (completed(), vec!["fine".to_owned()]));
    cluster.finish().await;
}

#[tokio::test]
async fn a_session_chooses_its_model_and_the_model_writes_its_title() {
    let more = r#"[{"model": "large", "context": 5000000, "options": {"reasoning_effort": "high"}}]"#;
    let (cluster, session) = started(plan().set("REMUDA_MODELS", more).set("REMUDA_GENERATE_TITLES", "yes")).await;
    let catalog = session.user.call("session/modelCatalog", json!({})).await;
    assert_eq!(
        (&catalog["default"]["model"], &catalog["groups"][0]["models"][1]["id"]),
        (&json!("scripted"), &json!("large"))
    );
    assert!(session.try_call("session/selectModel", json!({"provider": "default", "model": "none"})).await.is_err());
    let (large, mut state) = (json!({"provider": "default", "model": "large"}), session.state().await);
    session.call("session/selectModel", large.clone()).await;
    session.prompt(&saying("hello")).await;
    state.until("title", |frame| frame["value"] == "A scripted session").await;
    state.until("modelSelection", |frame| frame["value"] == json!({"lastUsed": large, "next": large})).await;
    state
        .until("contextPressure", |frame| {
            frame["value"]["contextWindow"] == 5_000_000 && frame["value"]["pressureTokens"].as_u64() > Some(500)
        })
        .await;
    let request = &cluster.model.received()[0].body;
    assert_eq!((&request["model"], &request["reasoning_effort"]), (&json!("large"), &json!("high")));
    cluster.finish().await;
}
