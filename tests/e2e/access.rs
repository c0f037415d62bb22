use remuda_harness::{User, soon};

use super::*;

enum Probe {
    Call(Value),
    Stream(Value),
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
        ("session/follow", Stream(json!({"address": address}))),
        ("session/state", Stream(json!({"sessionId": id}))),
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
        assert_ne!(stranger.create(json!({"sessionId": session.id})).await.id, session.id);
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
