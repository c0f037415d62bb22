use remuda_client::Items;
use remuda_harness::{GitServer, Signal, User, remote, soon};

use super::*;

const BOB: &str = "bob@acme.example";

/// Reads on until the stream fails.
async fn end_of(mut stream: Items<Value>) -> Value {
    loop {
        if let Err(error) = soon("a stream's end", stream.next()).await {
            return remote(error)["code"].take();
        }
    }
}

async fn streams(user: &User, session: &Session) -> [Items<Value>; 2] {
    let socket = user.client.socket().await.unwrap();
    let mut both = [
        socket.open_named("session/follow", &json!({"address": session.address()})),
        socket.open_named("session/state", &json!({"sessionId": session.id})),
    ];
    for stream in &mut both {
        soon("a first item", stream.next()).await.unwrap();
    }
    both
}

async fn index_until(index: &mut Items<Value>, holds: impl Fn(&Value) -> bool) -> Value {
    loop {
        if let Some(item) = soon("an index item", index.next()).await.unwrap().filter(&holds) {
            return item;
        }
    }
}

#[tokio::test]
async fn a_guest_on_another_gateway_finds_the_session_and_each_act_names_its_author() {
    let (mut cluster, session) = started(plan().nodes(1, 2)).await;
    let (bob, admin) = (
        cluster.user("acme", BOB).await.via(cluster.address(1).await),
        cluster.admin("acme", "admin@acme.example").await,
    );
    session.tools(&[call("subagent", json!({"description": "Scout", "prompt": saying("zebra")}))]).await;
    session.call("session/rename", json!({"title": "Giraffe"})).await;
    session.call("session/pin", json!({"pinned": true})).await;
    let mut index = bob.open("session/index", json!({})).await;
    index.next().await.unwrap();

    share(&session, " Bob <BOB@acme.example>", Some("approver")).await;
    let row = index_until(&mut index, |item| item["row"]["sessionId"] == session.id).await["row"].take();
    assert_eq!([&row["role"], &row["owner"], &row["pinned"]], [&json!("approver"), &json!("ann"), &json!(false)]);
    let listed = bob.call("session/list", json!({})).await["items"].take();
    assert_eq!((&listed[0], &listed[1]["origin"]), (&row, &json!("subagent")));
    assert_eq!(bob.call("session/search", json!({"query": "giraffe"})).await["items"][0]["sessionId"], session.id);
    bob.session(listed[1]["sessionId"].as_str().unwrap()).page(json!({})).await;

    let guest = bob.session(&session.id);
    let (mut tab, mut state, _here) = (session.follow().await, session.state().await, guest.state().await);
    state.until("session/presence", |frame| frame["users"].as_array().unwrap().len() == 2).await;
    guest.call("session/setPermission", json!({"permission": "ask"})).await;
    guest.play(json!([[bash("true")], [{"gate": "never"}]])).await;
    session.prompt("Ann's words").await;
    let item = state.queue(&["Ann's words"]).await["items"][0]["id"].take();
    let edit = json!({"kind": "edit", "content": [{"type": "text", "text": "Bob's words"}]});
    guest.call("session/updateQueue", json!({"itemId": item, "action": edit})).await;
    assert_eq!(state.queue(&["Bob's words"]).await["items"][0]["message"]["source"]["author"]["email"], BOB);
    decide(&guest, &mut state, "allowed-once").await;
    guest.call("session/cancel", json!({})).await;
    tab.turn_end(2).await;
    for kind in ["permission/preset", "agent/inbox/spliced", "approval/decided", "turn/cancelled"] {
        assert!(tab.data(kind).iter().any(|data| data["by"]["email"] == BOB), "{kind}");
    }
    guest.download("workspace.patch", &[]).await;

    share(&session, BOB, None).await;
    index_until(&mut index, |item| *item == json!({"type": "remove", "sessionId": session.id})).await;
    assert_eq!(bob.call("session/list", json!({})).await, json!({"items": []}));
    assert_eq!(
        audit(&admin, json!({"text": session.id})).await,
        [
            "ann@acme.example share bob@acme.example: approver",
            "bob@acme.example approval bash: allowed-once",
            "bob@acme.example export changes.patch",
            "ann@acme.example share bob@acme.example: revoked",
        ]
    );
    cluster.finish().await;
}

#[tokio::test]
async fn a_share_with_the_tenant_reaches_later_members_and_pages_with_their_own() {
    let (mut cluster, session) = started(plan()).await;
    let everybody = |role: Value| json!({"sessionId": session.id, "subject": {"kind": "tenant"}, "role": role});
    session.user.call_as("first", "session/share", everybody("viewer".into())).await.unwrap();
    let bob = cluster.user("acme", BOB).await;
    share(&session, BOB, Some("prompter")).await;
    let shares = bob.session(&session.id).call("session/shares", json!({})).await;
    assert_eq!(
        [&shares["role"], &shares["tenant"], &shares["guests"][0]["user"]["email"]],
        ["prompter", "viewer", BOB]
    );
    for _ in 0..100 {
        bob.create(json!({})).await;
    }
    let first = bob.call("session/list", json!({})).await;
    let rest = bob.call("session/list", json!({"cursor": first["nextCursor"]})).await;
    assert_eq!((rest["items"].as_array().unwrap().len(), &rest["items"][0]["sessionId"]), (1, &json!(session.id)));

    // A late repeat does not bring a revoked share back.
    session.user.call("session/share", everybody(Value::Null)).await;
    session.user.call_as("first", "session/share", everybody("viewer".into())).await.unwrap();
    assert_eq!(session.call("session/shares", json!({})).await.get("tenant"), None);
    cluster.user("rival", "eve@rival.example").await;
    let foreign = session.try_call(
        "session/share",
        json!({"subject": {"kind": "user", "email": "eve@rival.example"}, "role": "viewer"}),
    );
    assert!(foreign.await.unwrap_err()["message"].as_str().unwrap().contains("no member"));
    cluster.finish().await;
}

#[tokio::test]
async fn a_revoked_share_token_or_member_loses_its_streams_on_every_gateway_with_redis_or_without() {
    let (mut cluster, session) = started(plan().nodes(1, 2)).await;
    cluster.allow(&["Redis"]);
    let (admin, elsewhere) = (cluster.admin("acme", "admin@acme.example").await, cluster.address(1).await);
    let mut owners = session.via(elsewhere).follow().await;
    for round in 0..2 {
        for loss in ["share", "token", "expiry", "member"] {
            let bob = cluster.user("acme", BOB).await;
            share(&session, BOB, Some("viewer")).await;
            if loss == "expiry" {
                sqlx::query("UPDATE credentials SET expires_at = now() + interval '6 s' WHERE created_at = (SELECT max(created_at) FROM credentials)").execute(&cluster.sql).await.unwrap();
            }
            let open = [streams(&bob, &session).await, streams(&bob.via(elsewhere), &session).await];
            let mut index = bob.via(elsewhere).open("session/index", json!({})).await;
            soon("the index", index.next()).await.unwrap();
            match loss {
                "share" => share(&session, BOB, None).await,
                "token" => drop(bob.call("user/signOut", json!({})).await),
                "member" => {
                    let id = bob.call("user/me", json!({})).await["user"]["id"].take();
                    admin.call("tenant/removeMember", json!({"userId": id})).await;
                }
                _ => {}
            }
            for stream in open.into_iter().flatten() {
                assert_eq!(end_of(stream).await, "session/not-found", "{loss} in round {round}");
            }
            if loss != "share" {
                assert_eq!(end_of(index).await, "gateway/unauthenticated");
            }
        }
        // Coming back brings no share back.
        assert_eq!(cluster.user("acme", BOB).await.call("session/list", json!({})).await, json!({"items": []}));
        cluster.redis.1.signal(Signal::KILL);
    }
    session.prompt(&saying("still here")).await;
    assert_eq!(owners.turn_end(1).await, completed());
    cluster.finish().await;
}

#[tokio::test]
async fn a_guest_never_works_with_the_owners_git_credential() {
    let server = GitServer::start(&[("a", "1")], Some("owners-token")).await;
    let mut cluster = plan().set("REMUDA_ALLOW_HOSTS", server.site.rule()).start().await;
    let (ann, bob) = (cluster.ann().await, cluster.user("acme", BOB).await);
    ann.call("gitCredentials/set", json!({"url": server.url(), "token": "owners-token"})).await;
    let session = ann.create(json!({"workspace": {"git": server.url()}})).await;
    share(&session, BOB, Some("approver")).await;
    let (guest, fetch) =
        (bob.session(&session.id), "git ls-remote origin >/dev/null 2>&1 && echo reached || echo refused");
    assert_eq!(session.bash(fetch).await, "reached\n");
    assert!(guest.bash(fetch).await.starts_with("refused\n"));
    let delegated = json!({"description": "Fetch", "prompt": script(json!([[bash(&format!("({fetch}) >outcome"))]]))});
    guest.tool("subagent", delegated).await;
    assert_eq!(session.get("outcome").await, b"refused\n");

    let (mut tab, mut state) = (session.follow().await, session.state().await);
    session.play(json!([[bash("git push -q origin HEAD:fix && echo pushed")]])).await;
    let allow = json!({"approvalId": approval(&mut state).await["approvalId"], "outcome": "allowed-once"});
    assert_eq!(guest.try_call("session/approve", allow.clone()).await.unwrap_err()["code"], "session/forbidden");
    session.call("session/approve", allow).await;
    tab.turn_end(4).await;
    assert_eq!(tab.texts("tool/result").last().unwrap(), "pushed\n");

    let fork = bob.session(guest.call("session/fork", json!({})).await["sessionId"].as_str().unwrap());
    assert!(fork.bash(fetch).await.starts_with("refused\n"));
    cluster.finish().await;
}
