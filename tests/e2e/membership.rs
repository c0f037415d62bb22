use remuda_harness::{User, eventually};

use super::*;

/// Somebody with a sign-in cookie.
struct Browser {
    base: String,
    cookie: String,
}

fn http() -> reqwest::Client {
    reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build().unwrap()
}

impl Browser {
    fn at(user: &User) -> Self {
        Self { base: format!("http://{}/", user.address), cookie: String::new() }
    }

    /// Returns whether it got a cookie.
    async fn open(&mut self, link: &Value) -> bool {
        let response =
            http().get(format!("{}{}", self.base, link.as_str().unwrap())).header("cookie", &self.cookie).send();
        let set = response.await.unwrap().headers().get("set-cookie").map(|set| set.to_str().unwrap().to_owned());
        set.map(|set| self.cookie = set.split(';').next().unwrap().to_owned()).is_some()
    }

    /// The result, or the error's code.
    async fn call(&self, method: &str, args: Value) -> Value {
        let id = uuid::Uuid::new_v4();
        let body =
            json!({"type": "client-request", "rpcId": id, "method": method, "payload": {"args": {"request": args}}});
        let response =
            http().post(format!("{}api/{method}", self.base)).header("cookie", &self.cookie).body(body.to_string());
        let mut answer: Value = serde_json::from_slice(&response.send().await.unwrap().bytes().await.unwrap()).unwrap();
        if answer["result"]["ok"] == true {
            answer["result"]["value"].take()
        } else {
            answer["result"]["error"]["code"].take()
        }
    }
}

async fn id(user: &User) -> Value {
    user.call("user/me", json!({})).await["user"]["id"].take()
}

async fn refusal(user: &User, method: &str, args: Value) -> String {
    user.try_call(method, args).await.unwrap_err()["message"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn an_invitation_opens_its_own_tenant_alone_and_never_a_members_account() {
    let (mut cluster, session) = started(plan()).await;
    cluster.store.set_operator("ann@acme.example", true).await.unwrap();
    let (admin, rival) =
        (cluster.admin("acme", "admin@acme.example").await, cluster.admin("rival", "boss@rival.example").await);
    assert!(refusal(&admin, "tenant/invite", json!({"email": "Ann@acme.example"})).await.contains("a member already"));

    // The rival's admin invites Ann, and opens the link himself.
    let mut impostor = Browser::at(&admin);
    assert!(impostor.open(&rival.call("tenant/invite", json!({"email": "ann@acme.example"})).await["link"]).await);
    let me = impostor.call("user/me", json!({})).await;
    assert_eq!([&me["tenants"], &me["operator"]], [&json!(["rival"]), &json!(false)]);
    assert_eq!(impostor.call("user/switchTenant", json!({"tenant": "acme"})).await, "gateway/forbidden");
    assert_eq!(impostor.call("user/switchTenant", json!({"sessionId": session.id})).await, "session/not-found");
    assert_eq!(impostor.call("credentials/list", json!({})).await["items"].as_array().unwrap().len(), 1);

    // Somebody who accepts two invitations in one browser can move between those tenants.
    let (mut carol, invite) = (Browser::at(&admin), json!({"email": "carol@acme.example"}));
    let replaced = admin.call("tenant/invite", invite.clone()).await;
    let invited = admin.call_as("once", "tenant/invite", invite.clone()).await.unwrap();
    assert_eq!(admin.call_as("once", "tenant/invite", invite.clone()).await.unwrap(), invited);
    assert!(!carol.open(&replaced["link"]).await && carol.open(&invited["link"]).await);
    assert!(carol.open(&rival.call("tenant/invite", invite).await["link"]).await);
    share(&session, "carol@acme.example", Some("viewer")).await;
    carol.call("user/switchTenant", json!({"sessionId": session.id})).await;
    let me = carol.call("user/me", json!({})).await;
    assert_eq!([&me["tenant"], &me["tenants"]], [&json!("acme"), &json!(["acme", "rival"])]);

    let mut phone = Browser::at(&admin);
    assert!(phone.open(&carol.call("credentials/createLink", json!({})).await["link"]).await);
    let newest = carol.call("credentials/list", json!({})).await["items"][0].take();
    assert_eq!([&newest["kind"], &newest["current"]], [&json!("sign-in"), &json!(false)]);
    carol.call("credentials/revoke", json!({"id": newest["id"]})).await;
    assert_eq!(phone.call("user/me", json!({})).await, "gateway/unauthenticated");
    carol.call("user/signOut", json!({})).await;
    assert_eq!(carol.call("user/me", json!({})).await, "gateway/unauthenticated");
    cluster.finish().await;
}

#[tokio::test]
async fn a_token_expires_is_revoked_by_its_owner_alone_and_makes_none_that_outlives_it() {
    let mut cluster = plan().nodes(0, 1).start().await;
    let (ann, bob) = (cluster.ann().await, cluster.user("acme", "bob@acme.example").await);
    let args = json!({"name": "CI", "expiresInDays": 1});
    let made = ann.call_as("once", "credentials/createToken", args.clone()).await.unwrap();
    assert_eq!(ann.call_as("once", "credentials/createToken", args).await.unwrap(), made);
    let script = User::new(ann.address, made["token"].as_str().unwrap().to_owned());
    assert_eq!(script.call("credentials/createToken", json!({"name": "longer"})).await["expiresAt"], made["expiresAt"]);
    let listed = ann.call("credentials/list", json!({})).await;
    assert!(listed["items"][1]["name"] == "CI" && !listed.to_string().contains("remuda_"), "{listed}");
    assert!(
        refusal(&ann, "credentials/createToken", json!({"name": "n", "expiresInDays": 0})).await.contains("1 to 366")
    );

    bob.call("credentials/revoke", json!({"id": made["id"]})).await;
    assert_eq!(id(&script).await, id(&ann).await);
    ann.call("credentials/revoke", json!({"id": made["id"]})).await;
    assert_eq!(script.try_call("user/me", json!({})).await.unwrap_err()["code"], "gateway/unauthenticated");
    assert_eq!(
        remuda(&cluster, &["admin", "revoke", "--tenant", "ACME", "--user", "Ann@acme.example"]).await.unwrap(),
        "Credentials revoked: 2\n"
    );
    assert!(ann.try_call("user/me", json!({})).await.is_err());
    cluster.finish().await;
}

#[tokio::test]
async fn an_admin_hands_only_a_leavers_sessions_over_and_that_is_audited() {
    let (mut cluster, session) = started(plan()).await;
    let (admin, bob) =
        (cluster.admin("acme", "admin@acme.example").await, cluster.user("acme", "bob@acme.example").await);
    session.bash("echo kept >file").await;
    let hand_over = json!({"from": id(&session.user).await, "to": id(&bob).await});
    assert!(refusal(&admin, "tenant/handOver", hand_over.clone()).await.contains("remove them first"));
    assert!(refusal(&admin, "tenant/removeMember", json!({"userId": id(&admin).await})).await.contains("only admin"));
    remuda(&cluster, &["admin", "remove", "--tenant", "acme", "--user", "ann@acme.example"]).await.unwrap();
    let leaver = admin.call("tenant/members", json!({})).await["items"][1].take();
    assert_eq!([&leaver["standing"], &leaver["sessions"]], [&json!("left"), &json!(1)]);
    assert!(
        refusal(&admin, "tenant/invite", json!({"email": "ann@acme.example"})).await.contains("hand those over first")
    );

    admin.call("tenant/handOver", hand_over).await;
    assert_eq!(bob.call("session/list", json!({})).await["items"][0]["role"], "owner");
    assert_eq!(bob.session(&session.id).bash("cat file").await, "kept\n");
    assert_eq!(
        audit(&admin, json!({"action": "hand-over"})).await,
        ["admin@acme.example hand-over to bob@acme.example; sessions: 1"]
    );
    let members = remuda(&cluster, &["admin", "members", "--tenant", "acme"]).await.unwrap();
    assert!(members.lines().any(|line| line.starts_with("ann@") && line.contains("left")), "{members}");
    cluster.finish().await;
}

#[tokio::test]
async fn the_audit_log_pages_and_exports_with_no_cell_that_a_spreadsheet_would_run() {
    let mut cluster = plan().nodes(0, 1).start().await;
    let admin = cluster.admin("acme", "admin@acme.example").await;
    for number in 0..101 {
        admin.call("credentials/createToken", json!({"name": format!("=cmd|\"{number}\",x")})).await;
    }
    let first = admin.call("tenant/audit", json!({"text": "=CMD"})).await;
    let rest = admin.call("tenant/audit", json!({"text": "=CMD", "cursor": first["nextCursor"]})).await;
    assert_eq!(
        (&rest["items"][0]["subject"], rest["items"].get(1), rest.get("nextCursor")),
        (&json!("=cmd|\"0\",x"), None, None)
    );
    let csv = String::from_utf8(admin.session("").download("audit.csv", &[("text", "=cmd")]).await).unwrap();
    assert!(csv.starts_with("\u{feff}time,actor,action,subject,detail\n") && csv.lines().count() == 102, "{csv}");
    assert!(csv.ends_with(",admin@acme.example,credential-created,\"'=cmd|\"\"0\"\",x\",token\n"), "{csv}");
    let printed =
        remuda(&cluster, &["admin", "audit", "--tenant", "acme", "--action", "export", "--since", "2020-01-01"])
            .await
            .unwrap();
    assert_eq!(
        printed.lines().skip(1).map(|line| line.split(',').nth(1).unwrap()).collect::<Vec<_>>(),
        ["operator", "admin@acme.example"]
    );
    cluster.finish().await;
}

#[tokio::test]
async fn retention_and_a_tenants_deletion_leave_nothing_and_touch_nobody_else() {
    let (mut cluster, old) = started(plan().set("REMUDA_KEEP_WORKSPACES", "200ms")).await;
    let (admin, other) =
        (cluster.admin("acme", "admin@acme.example").await, cluster.user("rival", "ann@acme.example").await);
    let (young, foreign) = (old.user.create(json!({})).await, other.create(json!({})).await);
    for session in [&old, &young, &foreign] {
        session.bash("echo data >file").await;
    }
    let age = "WITH a AS (UPDATE audit SET at = now() - interval '91 days')
        UPDATE sessions SET changed_at = now() - CASE WHEN id = $1::uuid THEN interval '29 days' ELSE interval '31 days' END";
    sqlx::query(age).bind(&young.id).execute(&cluster.sql).await.unwrap();
    let policy =
        remuda(&cluster, &["admin", "policy", "--tenant", "acme", "--session-days", "30", "--audit-days", "90"])
            .await
            .unwrap();
    assert!(policy.split_whitespace().rev().take(4).eq(["90", "30", "none", "none"]), "{policy}");
    let is_gone = async |session: &Session| {
        cluster.log(&session.id).await.is_empty() && cluster.blobs.objects(&session.id).is_empty()
    };
    eventually("the old session to go", async || is_gone(&old).await.then_some(())).await;
    assert_eq!(audit(&admin, json!({})).await[1..], ["retention session-deleted "]);
    assert_eq!(young.get("file").await, b"data\n");

    let mut tab = young.follow().await;
    admin.call("tenant/delete", json!({"name": "Acme "})).await;
    while tab.read().await.is_ok() {}
    let rows = "SELECT (SELECT count(*) FROM tenants), (SELECT count(*) FROM users), (SELECT count(*) FROM sessions),
        (SELECT count(DISTINCT tenant_id) FROM (SELECT tenant_id FROM audit UNION SELECT tenant_id FROM usage
            UNION SELECT tenant_id FROM monthly_usage UNION SELECT tenant_id FROM credentials) owned)";
    eventually("the tenant to go", async || {
        // The marks would otherwise stay for a quarter of an hour.
        sqlx::query("UPDATE sessions SET changed_at = now() - interval '1 hour' WHERE deleted")
            .execute(&cluster.sql)
            .await
            .unwrap();
        let left: (i64, i64, i64, i64) = sqlx::query_as(rows).fetch_one(&cluster.sql).await.unwrap();
        (left == (1, 1, 1, 1) && is_gone(&young).await).then_some(())
    })
    .await;
    assert_eq!(foreign.get("file").await, b"data\n");
    cluster.finish().await;
}
