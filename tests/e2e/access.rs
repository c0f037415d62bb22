use remuda_harness::{User, soon};
use reqwest::Method;

use super::*;

enum Probe {
    Call(Value),
    Stream(Value),
    Route(Method, &'static [(&'static str, &'static str)]),
}

/// Who may use an endpoint.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Needs {
    /// It names no session, and gives nothing of the session under test.
    Member,
    Admin,
    Operator,
    Viewer,
    Prompter,
    Approver,
    Owner,
}

/// A well-formed use of every endpoint. Those that end something come last.
fn probes(id: &str) -> Vec<(&'static str, Needs, Probe)> {
    use Needs::*;
    use Probe::*;
    let address = json!({"kind": "session", "sessionId": id});
    let child = json!({"kind": "subagent", "parentSessionId": id, "childSessionId": id});
    let content = json!([{"type": "text", "text": saying("hello")}]);
    let (nothing, session, nobody) = (|| Call(json!({})), || Call(json!({"sessionId": id})), uuid::Uuid::nil());
    let provider = json!({"name": "p", "api": "openai", "url": "https://models.example", "models": [{"id": "m"}]});
    let result =
        |value: Value| Call(json!({"eventId": format!("{id} a"), "outcome": {"kind": "result", "value": value}}));
    vec![
        ("user/me", Member, nothing()),
        ("plugins/list", Member, nothing()),
        ("session/create", Member, Call(json!({"sessionId": id}))),
        ("session/modelCatalog", Member, nothing()),
        ("session/list", Member, nothing()),
        ("session/search", Member, Call(json!({"query": "private"}))),
        ("session/index", Member, Stream(json!({}))),
        ("gitCredentials/set", Member, Call(json!({"url": "https://git.example", "token": "t"}))),
        ("gitCredentials/list", Member, nothing()),
        ("gitCredentials/remove", Member, Call(json!({"url": "https://git.example"}))),
        ("credentials/list", Member, nothing()),
        ("credentials/createToken", Member, Call(json!({"name": "n"}))),
        ("credentials/createLink", Member, nothing()),
        ("credentials/revoke", Member, Call(json!({"id": nobody}))),
        ("tenant/allowedHosts", Member, nothing()),
        ("tenant/people", Member, nothing()),
        ("tenant/usage", Member, nothing()),
        ("/api/usage.csv", Member, Route(Method::GET, &[])),
        ("/api/session.import", Member, Route(Method::POST, &[])),
        ("$events", Member, Stream(json!({}))),
        ("session/control", Member, Stream(json!({}))),
        ("workspace/follow", Member, Stream(json!({}))),
        ("permissionPresets/catalog", Member, nothing()),
        ("agentPresets/list", Member, nothing()),
        ("skills/list", Member, nothing()),
        ("schedule/list", Member, nothing()),
        ("schedule/catalog", Member, nothing()),
        ("tenant/members", Admin, nothing()),
        ("tenant/invite", Admin, Call(json!({"email": "new@acme.example"}))),
        ("tenant/setRole", Admin, Call(json!({"userId": nobody, "role": "admin"}))),
        ("tenant/setMemberBudget", Admin, Call(json!({"userId": nobody}))),
        ("tenant/removeMember", Admin, Call(json!({"userId": nobody}))),
        ("tenant/handOver", Admin, Call(json!({"from": nobody, "to": nobody}))),
        ("tenant/policy", Admin, nothing()),
        ("tenant/setPolicy", Admin, nothing()),
        ("tenant/setAllowedHosts", Admin, Call(json!({"hosts": []}))),
        ("tenant/providers", Admin, nothing()),
        ("tenant/setProvider", Admin, Call(provider)),
        ("tenant/removeProvider", Admin, Call(json!({"name": "p"}))),
        ("tenant/setDefaultModel", Admin, nothing()),
        ("tenant/audit", Admin, Call(json!({"action": "sign-in"}))),
        ("/api/audit.csv", Admin, Route(Method::GET, &[("action", "sign-in")])),
        ("tenant/delete", Admin, Call(json!({"name": "another"}))),
        ("operator/nodes", Operator, nothing()),
        ("operator/sessions", Operator, Call(json!({"node": "none"}))),
        ("operator/drain", Operator, Call(json!({"node": "none"}))),
        ("user/switchTenant", Viewer, session()),
        ("session/page", Viewer, Call(json!({"address": address}))),
        ("session/page", Viewer, Call(json!({"address": child}))),
        ("session/follow", Viewer, Stream(json!({"address": address}))),
        ("session/state", Viewer, Stream(json!({"sessionId": id}))),
        ("job/follow", Viewer, Stream(json!({"sessionId": id, "jobId": "j"}))),
        ("session/shares", Viewer, session()),
        ("session/queueItem", Viewer, Call(json!({"sessionId": id, "itemId": "i"}))),
        ("session/attachment", Viewer, Call(json!({"sessionId": id, "attachmentId": "sha256:0"}))),
        ("session/fork", Viewer, session()),
        ("commands/list", Viewer, Call(json!({"agentId": id}))),
        ("workspace/list", Viewer, session()),
        ("workspace/find", Viewer, Call(json!({"sessionId": id, "query": "a"}))),
        ("workspace/read", Viewer, Call(json!({"sessionId": id, "path": "a"}))),
        ("workspace/diff", Viewer, Call(json!({"sessionId": id, "turn": 1}))),
        ("/api/session.blob", Viewer, Route(Method::GET, &[("id", "sha256:0")])),
        ("/api/workspace.file", Viewer, Route(Method::GET, &[("path", "a")])),
        ("/api/session.export", Viewer, Route(Method::GET, &[])),
        ("job/list", Viewer, Stream(json!({"sessionId": id}))),
        ("$events/result", Prompter, result(json!({"answers": []}))),
        ("$events/result", Approver, result(json!("rejected"))),
        ("/api/workspace.patch", Viewer, Route(Method::GET, &[])),
        ("/api/workspace.archive", Viewer, Route(Method::GET, &[])),
        ("/api/workspace.file", Prompter, Route(Method::PUT, &[("path", "a")])),
        ("/api/session/uploadFileBinary", Prompter, Route(Method::POST, &[("name", "a")])),
        ("session/prompt", Prompter, Call(json!({"sessionId": id, "requestId": "r", "content": content}))),
        ("subagents/prompt", Prompter, Call(json!({"childSessionId": id, "requestId": "s", "content": content}))),
        ("session/updateQueue", Prompter, Call(json!({"sessionId": id, "itemId": "i", "action": {"kind": "remove"}}))),
        ("session/cancel", Prompter, session()),
        ("session/resume", Prompter, session()),
        ("session/rename", Prompter, Call(json!({"sessionId": id, "title": "Still private"}))),
        ("session/emit", Prompter, Call(json!({"sessionId": id, "type": "x-test", "data": {}}))),
        ("session/answer", Prompter, Call(json!({"sessionId": id, "questionId": "q", "answers": []}))),
        ("session/selectModel", Prompter, Call(json!({"sessionId": id, "provider": "default", "model": "scripted"}))),
        ("job/kill", Prompter, Call(json!({"sessionId": id, "jobId": "j"}))),
        ("session/setPermission", Prompter, Call(json!({"sessionId": id, "permission": "ask"}))),
        ("commands/execute", Prompter, Call(json!({"agentId": id, "line": "/permission read-only"}))),
        ("/api/workspace.file", Approver, Route(Method::PUT, &[("path", "a")])),
        ("commands/execute", Approver, Call(json!({"agentId": id, "line": "/permission ask"}))),
        ("session/setPermission", Approver, Call(json!({"sessionId": id, "permission": "workspace-write"}))),
        ("session/approve", Approver, Call(json!({"sessionId": id, "approvalId": "a", "outcome": "rejected"}))),
        ("session/share", Owner, Call(json!({"sessionId": id, "subject": {"kind": "tenant"}, "role": null}))),
        ("workspace/pinSession", Owner, Call(json!({"sessionId": id}))),
        ("workspace/unpinSession", Owner, Call(json!({"sessionId": id}))),
        ("workspace/archiveSession", Owner, Call(json!({"sessionId": id}))),
        ("workspace/unarchiveSession", Owner, Call(json!({"sessionId": id}))),
        ("session/pin", Owner, Call(json!({"sessionId": id, "pinned": true}))),
        ("session/archive", Owner, Call(json!({"sessionId": id, "archived": true}))),
        ("session/delete", Owner, session()),
        ("user/signOut", Member, nothing()),
    ]
}

/// What came back, as text, or the error.
async fn attempt(user: &User, id: &str, name: &str, probe: Probe) -> Result<String, Value> {
    match probe {
        Probe::Call(args) => user.try_call(name, args).await.map(|value| value.to_string()),
        Probe::Route(method, query) => {
            let body = user.session(id).transfer(method, &name["/api/".len()..], query, vec![]).await;
            body.map(|body| String::from_utf8_lossy(&body).into_owned())
        }
        Probe::Stream(args) => {
            let first = async { user.client.socket().await?.open_named::<Value>(name, &args).next().await };
            soon(name, first).await.map(|item| json!(item).to_string()).map_err(remuda_harness::remote)
        }
    }
}

#[test]
fn every_endpoint_has_an_access_probe() {
    let probed: std::collections::BTreeSet<_> = probes("id").into_iter().map(|(name, ..)| name).collect();
    assert_eq!(probed, remuda_gateway::endpoints().into_iter().collect());
}

#[tokio::test]
async fn every_endpoint_admits_exactly_those_whom_it_is_for() {
    use Needs::*;
    let mut cluster = plan().set("REMUDA_RESOLVE", "models.example=1.1.1.1").start().await;
    let ann = cluster.ann().await;
    let unknown = User::new(ann.address, "remuda_unknown".to_owned());
    for (name, _, probe) in probes("id") {
        assert_eq!(
            attempt(&unknown, "id", name, probe).await.unwrap_err()["code"],
            "gateway/unauthenticated",
            "{name}"
        );
    }
    let admin = cluster.admin("acme", "admin@acme.example").await;
    let operator = cluster.user("acme", "operator@acme.example").await;
    cluster.store.set_operator("operator@acme.example", true).await.unwrap();
    let callers = [
        ("another tenant", cluster.user("rival", "eve@rival.example").await, Member),
        ("another tenant's admin", cluster.admin("rival", "boss@rival.example").await, Admin),
        ("the owner, in another tenant", cluster.user("rival", "ann@acme.example").await, Member),
        ("a colleague", cluster.user("acme", "bob@acme.example").await, Member),
        ("an admin", admin, Admin),
        ("an operator", operator, Operator),
        ("viewer", cluster.user("acme", "viewer@acme.example").await, Viewer),
        ("prompter", cluster.user("acme", "prompter@acme.example").await, Prompter),
        ("approver", cluster.user("acme", "approver@acme.example").await, Approver),
        ("the owner", cluster.ann().await, Owner),
    ];
    let not_found = json!({"code": "session/not-found", "message": "no such session", "details": {"sessionId": "ID"}});
    for (who, user, has) in callers {
        let session = ann.create(json!({})).await;
        session.bash("echo private >a").await;
        if (Viewer..Owner).contains(&has) {
            share(&session, &format!("{who}@acme.example"), Some(who)).await;
        }
        let log = cluster.log(&session.id).await;
        if has < Viewer {
            // A session that is somebody else's cannot be told from one that does not exist.
            for id in [&session.id, &uuid::Uuid::new_v4().to_string(), "no-such\0thing"] {
                for (name, _, probe) in probes(id).into_iter().filter(|(_, needs, _)| *needs >= Viewer) {
                    let error = attempt(&user, id, name, probe).await.unwrap_err().to_string();
                    assert_eq!(error.replace(&json!(id).to_string(), "\"ID\""), not_found.to_string(), "{who}: {name}");
                }
            }
            let own = user.create(json!({})).await;
            let mut prompt = own.prompt_args("queue", "What does it say?");
            prompt["content"].as_array_mut().unwrap().push(json!({"type": "session", "sessionId": session.id}));
            assert_eq!(own.try_call("session/prompt", prompt).await.unwrap_err()["code"], "session/not-found");
        }
        for (name, needs, probe) in probes(&session.id) {
            let answer = attempt(&user, &session.id, name, probe).await;
            let refusal = match needs {
                // It is for browsers, and these callers have tokens.
                _ if name == "credentials/createLink" => Some("gateway/forbidden"),
                Admin | Operator if has != needs => Some("gateway/forbidden"),
                Member | Admin | Operator => None,
                _ if has < Viewer => Some("session/not-found"),
                _ => (has < needs).then_some("session/forbidden"),
            };
            let code = answer.as_ref().err().map(|error| error["code"].as_str().unwrap());
            // A probe that is let in may still name a job, an item or a person that does not exist.
            let lacks_object = |code: &str| code.ends_with("-not-found") || code == "interaction/not-found";
            let is_let_in =
                code.is_none_or(|code| lacks_object(code) || (needs < Viewer && code == "gateway/input-invalid"));
            assert!(if refusal.is_some() { code == refusal } else { is_let_in }, "{who}: {name}: {answer:?}");
            assert!(
                has >= Viewer || !answer.is_ok_and(|text| text.contains(&session.id) || text.contains("private")),
                "{who}: {name}"
            );
        }
        if has <= Viewer {
            assert_eq!(cluster.log(&session.id).await, log, "{who}");
        }
    }
    assert_eq!(
        ann.try_call("session/create", json!({"tenant": "rival"})).await.unwrap_err()["code"],
        "gateway/forbidden"
    );
    cluster.finish().await;
}
