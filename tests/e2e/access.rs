use remuda_harness::{User, soon};
use reqwest::Method;

use super::*;

enum Probe {
    Call(Value),
    Stream(Value),
    Route(Method, &'static [(&'static str, &'static str)]),
    /// It names no session. The test that shows it leaks none is named.
    Unscoped(&'static str),
}

/// A well-formed use of every endpoint.
fn probes(id: &str) -> Vec<(&'static str, Probe)> {
    use Probe::*;
    let address = json!({"kind": "session", "sessionId": id});
    let content = json!([{"type": "text", "text": saying("hello")}]);
    vec![
        ("user/me", Unscoped("it describes the caller")),
        ("session/create", Unscoped("below: another person's id makes a new session")),
        ("session/list", Unscoped("below")),
        ("session/index", Unscoped("the_index_shows_a_persons_own_sessions_alone")),
        ("session/page", Call(json!({"address": address}))),
        ("session/page", Call(json!({"address": {"kind": "subagent", "parentSessionId": id, "childSessionId": id}}))),
        ("session/prompt", Call(json!({"sessionId": id, "requestId": "r", "mode": "queue", "content": content}))),
        ("session/updateQueue", Call(json!({"sessionId": id, "itemId": "i", "action": {"kind": "remove"}}))),
        ("session/queueItem", Call(json!({"sessionId": id, "itemId": "i"}))),
        ("session/cancel", Call(json!({"sessionId": id}))),
        ("session/resume", Call(json!({"sessionId": id}))),
        ("session/rename", Call(json!({"sessionId": id, "title": "Mine"}))),
        ("session/search", Unscoped("search_finds_words_and_chinese_in_the_callers_own_sessions")),
        ("session/modelCatalog", Unscoped("it describes the operator's models")),
        ("plugins/list", Unscoped("it describes the operator's plugins")),
        ("gitCredentials/set", Unscoped("a_credential_serves_its_owner_alone_and_a_push_waits_for_approval")),
        ("gitCredentials/remove", Unscoped("likewise")),
        ("gitCredentials/list", Unscoped("likewise")),
        ("tenant/allowedHosts", Unscoped("an_admin_lists_public_hosts_for_their_own_tenant")),
        ("tenant/setAllowedHosts", Unscoped("likewise")),
        ("session/emit", Call(json!({"sessionId": id, "type": "x-test", "data": {}}))),
        ("session/pin", Call(json!({"sessionId": id, "pinned": true}))),
        ("session/archive", Call(json!({"sessionId": id, "archived": true}))),
        ("session/fork", Call(json!({"sessionId": id}))),
        ("session/approve", Call(json!({"sessionId": id, "approvalId": "a", "outcome": "rejected"}))),
        ("session/answer", Call(json!({"sessionId": id, "questionId": "q", "answers": []}))),
        ("session/setPermission", Call(json!({"sessionId": id, "permission": "ask"}))),
        ("session/selectModel", Call(json!({"sessionId": id, "provider": "default", "model": "scripted"}))),
        ("session/attachment", Call(json!({"sessionId": id, "attachmentId": "sha256:0"}))),
        (
            "subagents/prompt",
            Call(json!({"parentSessionId": id, "childSessionId": id, "requestId": "s", "content": content})),
        ),
        ("commands/list", Call(json!({"agentId": id}))),
        ("commands/execute", Call(json!({"agentId": id, "line": "/permission ask"}))),
        ("job/kill", Call(json!({"sessionId": id, "jobId": "j"}))),
        ("job/follow", Stream(json!({"sessionId": id, "jobId": "j"}))),
        ("workspace/list", Call(json!({"sessionId": id}))),
        ("workspace/find", Call(json!({"sessionId": id, "query": "a"}))),
        ("workspace/read", Call(json!({"sessionId": id, "path": "a"}))),
        ("workspace/diff", Call(json!({"sessionId": id, "turn": 1}))),
        ("/api/session/uploadFileBinary", Route(Method::POST, &[("name", "a")])),
        ("/api/session.blob", Route(Method::GET, &[("id", "sha256:0")])),
        ("/api/workspace.file", Route(Method::PUT, &[("path", "a")])),
        ("/api/workspace.file", Route(Method::GET, &[("path", "a")])),
        ("/api/workspace.patch", Route(Method::GET, &[])),
        ("/api/workspace.archive", Route(Method::GET, &[])),
        ("session/follow", Stream(json!({"address": address}))),
        ("session/state", Stream(json!({"sessionId": id}))),
        ("session/delete", Call(json!({"sessionId": id}))),
    ]
}

/// Each scoped endpoint's error for `id`, with the id taken out, or null where it worked.
async fn errors(user: &User, id: &str) -> Vec<(&'static str, Value)> {
    let mut errors = Vec::new();
    for (name, probe) in probes(id) {
        let error = match probe {
            Probe::Unscoped(reason) => {
                assert!(!reason.is_empty());
                continue;
            }
            Probe::Call(args) => user.try_call(name, args).await.err(),
            Probe::Route(method, query) => {
                user.session(id).transfer(method, &name["/api/".len()..], query, vec![]).await.err()
            }
            Probe::Stream(args) => {
                soon(name, user.open(name, args).await.next()).await.err().map(remuda_harness::remote)
            }
        };
        let quoted = serde_json::to_string(id).unwrap();
        errors.push((name, serde_json::from_str(&json!(error).to_string().replace(&quoted, "\"ID\"")).unwrap()));
    }
    errors
}

#[test]
fn every_endpoint_has_an_access_probe() {
    let probed: std::collections::BTreeSet<_> = probes("id").into_iter().map(|(name, _)| name).collect();
    assert_eq!(probed, remuda_gateway::endpoints().into_iter().collect());
}

#[tokio::test]
async fn nobody_else_can_tell_a_session_from_one_that_does_not_exist() {
    let (mut cluster, session) = started(plan()).await;
    session.bash("echo private >a").await;
    let log = cluster.log(&session.id).await;
    let mut strangers = Vec::new();
    cluster.store.enrol("acme", "admin@acme.example", Some(remuda_proto::calls::TenantRole::Admin)).await.unwrap();
    for (tenant, email) in [
        ("rival", "eve@rival.example"),
        ("rival", "ann@acme.example"),
        ("acme", "bob@acme.example"),
        ("acme", "admin@acme.example"),
    ] {
        strangers.push(cluster.user(tenant, email).await);
    }
    let not_found = json!({"code": "session/not-found", "message": "no such session", "details": {"sessionId": "ID"}});
    for stranger in &strangers {
        for id in [&session.id, &uuid::Uuid::new_v4().to_string(), "no-such\0thing"] {
            for (name, error) in errors(stranger, id).await {
                assert_eq!(error, not_found, "{name}");
            }
        }
        assert_eq!(stranger.call("session/list", json!({})).await, json!({"items": []}));
        let own = stranger.create(json!({"sessionId": session.id})).await;
        assert_ne!(own.id, session.id);
        let mut prompt = own.prompt_args("queue", "What does it say?");
        prompt["content"].as_array_mut().unwrap().push(json!({"type": "session", "sessionId": session.id}));
        assert_eq!(own.try_call("session/prompt", prompt).await.unwrap_err()["code"], "session/not-found");
    }
    assert_eq!(cluster.log(&session.id).await, log);
    let foreign = session.user.try_call("session/create", json!({"tenant": "rival"})).await;
    assert_eq!(foreign.unwrap_err()["code"], "gateway/forbidden");

    // The probes are refused for who sent them, not for their form.
    for (name, error) in errors(&session.user, &session.id).await {
        assert!(error["code"] != "session/not-found" && error["code"] != "gateway/input-invalid", "{name}: {error}");
    }
    cluster.finish().await;
}
