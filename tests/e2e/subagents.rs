use remuda_harness::Tab;

use super::*;

pub fn subagent(prompt: String) -> Value {
    call("subagent", json!({"description": "Help", "prompt": prompt}))
}

pub async fn child(parent: &Session, tab: &mut Tab, count: usize) -> Session {
    let id = tab.nth(count, "subagent/catalog").await["childId"].clone();
    let listed = async || {
        parent.user.call("session/list", json!({})).await.to_string().contains(id.as_str().unwrap()).then_some(())
    };
    remuda_harness::eventually("the child's row", listed).await;
    parent.user.session(id.as_str().unwrap())
}

#[tokio::test]
async fn subagents_run_together_share_files_and_nest_only_so_deep() {
    let (cluster, session) = started(plan()).await;
    let mut tab = session.follow().await;
    let meet = |own: &str, other: &str| {
        subagent(script(
            json!([[bash(&format!("touch {own}; until [ -e {other} ]; do sleep 0.05; done"))], [{"say": own}]]),
        ))
    };
    let nested = (0..3).fold(saying("too deep"), |inner, _| script(json!([[subagent(inner)]])));
    session.play(json!([[meet("a", "b"), meet("b", "a")]])).await;
    tab.turn_end(1).await;
    assert_eq!(tab.results().iter().map(text).collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(session.call("workspace/diff", json!({"turn": 1})).await["files"].as_array().unwrap().len(), 2);

    session.prompt(&nested).await;
    let first = child(&session, &mut tab, 3).await;
    let mut deepest = child(&first, &mut first.follow().await, 1).await.follow().await;
    tab.turn_end(2).await;
    deepest.turn_end(1).await;
    let header = &deepest.snapshot["header"];
    assert_eq!(
        (&header["parentSession"], &header["delegationDepth"], &header["origin"]),
        (&json!(first.id), &json!(2), &json!("subagent"))
    );
    assert_eq!(code(&deepest.results()[0]), "UNKNOWN_TOOL");
    assert_eq!(session.follow().await.snapshot["projections"]["values"]["subagentCatalog"][2]["id"], first.id);
    cluster.finish().await;
}

#[tokio::test]
async fn a_person_can_follow_message_and_stop_a_subagent_which_has_its_parents_access() {
    let (cluster, session) = started(plan()).await;
    let mut tab = session.follow().await;
    let waits = |gate: &str| subagent(script(json!([[{"say": "before "}, {"gate": gate}, write("a", "x")]])));
    session.play(json!([[waits("one")], [waits("never")], [waits("never")]])).await;
    let first = child(&session, &mut tab, 1).await;
    let mut watching = first.follow().await;
    watching.until(|tab| tab.live == "before ").await;
    let content = json!([{"type": "text", "text": saying("as you wish")}]);
    let message = json!({"requestId": "r", "parentSessionId": session.id, "childSessionId": first.id, "delivery": "steer", "content": content});
    let id = session.user.call("subagents/prompt", message).await["messageId"].clone();
    session.call("session/setPermission", json!({"permission": "read-only"})).await;
    assert!(first.try_call("session/setPermission", json!({"permission": "workspace-write"})).await.is_err());
    cluster.model.open("one");
    assert_eq!(text(&tab.nth(1, "tool/result").await), "as you wish");
    watching.turn_end(1).await;
    assert_eq!((code(&watching.results()[0]), &watching.data("user/message").pop().unwrap()["id"]), ("READ_ONLY", &id));

    child(&session, &mut tab, 2).await.call("session/cancel", json!({})).await;
    assert_eq!(code(&tab.nth(2, "tool/result").await), "SUBAGENT_STOPPED");
    let mut third = child(&session, &mut tab, 3).await.follow().await;
    session.call("session/cancel", json!({})).await;
    assert_eq!(third.turn_end(1).await["kind"], "aborted");
    cluster.finish().await;
}
