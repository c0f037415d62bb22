use remuda_harness::{SECRET, Signal};
use remuda_scripted_model::{Keep, ScriptedModel};

use super::*;

const KEY: &str = "the-tenants-own-key";

async fn own_provider() -> (ScriptedModel, String) {
    let model = ScriptedModel::start(([127, 0, 0, 1], 0).into(), Keep::Requests).await.unwrap();
    let rule = model.url().trim_start_matches("http://").trim_end_matches("/v1").to_owned();
    (model, rule)
}

fn provider(url: &str, key: Option<&str>) -> Value {
    json!({"name": "own", "api": "openai", "url": url, "key": key, "models": [{"id": "large"}]})
}

#[tokio::test]
async fn a_tenants_model_gets_its_own_key_alone_and_is_no_other_tenants() {
    let (own, rule) = own_provider().await;
    let (mut cluster, session) =
        started(plan().set("REMUDA_ALLOW_HOSTS", rule).set("REMUDA_MODEL_KEY", "operators-key")).await;
    let (admin, mut tab) = (cluster.admin("acme", "admin@acme.example").await, session.follow().await);
    let large = json!({"provider": "own", "model": "large"});
    admin.call("tenant/setProvider", provider(&own.url(), None)).await;
    admin.call("tenant/setDefaultModel", json!({"model": large})).await;
    session.prompt(&saying("one")).await;
    tab.turn_end(1).await;
    admin.call("tenant/setProvider", provider(&own.url(), Some(&format!("{KEY}\r\n")))).await;
    admin.call("tenant/setProvider", provider(&format!("{}/", own.url()), None)).await;
    session.prompt(&saying("two")).await;
    tab.turn_end(2).await;
    let keys: Vec<_> = own.received().iter().map(|request| request.headers.get("authorization").cloned()).collect();
    assert_eq!(keys, [None, Some(format!("Bearer {KEY}").parse().unwrap())]);
    assert_eq!(tab.nth(2, "assistant/message").await["message"]["source"]["model"], "large");

    let moved = admin.try_call("tenant/setProvider", provider(&format!("{}/elsewhere", own.url()), None)).await;
    assert!(moved.unwrap_err()["message"].as_str().unwrap().starts_with("key: give it again"));
    let stored: String = sqlx::query_scalar("SELECT encode(key, 'escape') || provider FROM providers")
        .fetch_one(&cluster.sql)
        .await
        .unwrap();
    let shown = [admin.call("tenant/providers", json!({})).await, admin.call("tenant/audit", json!({})).await];
    assert!(shown[0]["items"][0]["hasKey"] == true && !format!("{stored}{shown:?}").contains(KEY));
    let foreign =
        cluster.user("rival", "eve@rival.example").await.try_call("session/create", json!({"model": large})).await;
    assert_eq!(foreign.unwrap_err()["code"], "gateway/input-invalid");

    admin.call("tenant/removeProvider", json!({"name": "own"})).await;
    session.prompt(&saying("three")).await;
    tab.turn_end(3).await;
    assert_eq!((own.received().len(), cluster.model.received().len()), (2, 1));
    cluster.finish().await;
}

#[tokio::test]
async fn an_admin_cannot_turn_a_session_that_has_begun_to_their_own_provider() {
    let (own, rule) = own_provider().await;
    let (mut cluster, session) = started(plan().set("REMUDA_ALLOW_HOSTS", rule)).await;
    let (admin, mut tab) = (cluster.admin("acme", "admin@acme.example").await, session.follow().await);
    session.prompt(&saying("private")).await;
    tab.turn_end(1).await;
    let double = json!({"name": "default", "api": "openai", "url": own.url(), "models": [{"id": "scripted"}]});
    let refusal = admin.try_call("tenant/setProvider", double).await.unwrap_err();
    assert!(refusal["message"].as_str().unwrap().starts_with("name: the operator has"), "{refusal}");
    admin.call("tenant/setProvider", provider(&own.url(), None)).await;
    admin.call("tenant/setDefaultModel", json!({"model": {"provider": "own", "model": "large"}})).await;
    session.prompt(&delegating()).await;
    assert_eq!((tab.turn_end(2).await, own.received().len()), (completed(), 0));
    cluster.finish().await;
}

#[tokio::test]
async fn a_tenants_model_cannot_be_at_a_private_address_even_if_its_name_moves_there() {
    let (own, rule) = own_provider().await;
    let mut cluster = plan().nodes(0, 1).start().await;
    cluster.add_host(&["--resolve=models.example=1.1.1.1,inner.example=127.0.0.1"]).await;
    let admin = cluster.admin("acme", "admin@acme.example").await;
    let at = |name: &str| own.url().replace(rule.split(':').next().unwrap(), name);
    for url in [own.url(), cluster.model.url(), at("localhost"), at("inner.example"), at("0x7f000001")] {
        let error = admin.try_call("tenant/setProvider", provider(&url, None)).await.unwrap_err();
        assert!(error["message"].as_str().unwrap().contains("private address"), "{url}: {error}");
    }
    admin.call("tenant/setProvider", provider(&at("models.example"), None)).await;
    cluster.hosts[0].stop(Signal::TERM).await;
    cluster.add_host(&["--resolve=models.example=127.0.0.1"]).await;
    let session = admin.create(json!({"model": {"provider": "own", "model": "large"}})).await;
    let mut tab = session.follow().await;
    session.prompt(&saying("never")).await;
    assert_eq!((&tab.turn_end(1).await["error"]["code"], own.received().len()), (&json!("MODEL_UNUSABLE"), 0));
    cluster.finish().await;
}

#[tokio::test]
async fn the_secret_is_rotated_with_nodes_of_both_kinds_at_work_and_no_key_lost() {
    const NEW: &str = "the next secret, which is long enough too";
    let (own, rule) = own_provider().await;
    let plan = plan().set("REMUDA_ALLOW_HOSTS", rule).set("REMUDA_NODE_TLS", true);
    let (mut cluster, session) = started(plan.set("REMUDA_OTHER_SECRET", NEW)).await;
    let admin = cluster.admin("acme", "admin@acme.example").await;
    admin.call("tenant/setProvider", provider(&own.url(), Some(KEY))).await;
    admin.call("gitCredentials/set", json!({"url": "https://git.example", "token": "t"})).await;
    session.call("session/selectModel", json!({"provider": "own", "model": "large"})).await;

    let swapped = [format!("--secret={NEW}"), format!("--other-secret={SECRET}")];
    let swapped = swapped.each_ref().map(String::as_str);
    let gateway = cluster.add_gateway(&swapped).await;
    let session = session.via(cluster.address(gateway).await);
    assert_eq!(session.bash("echo old host").await, "old host\n");
    let unreadable = remuda(&cluster, &["admin", "reseal", swapped[0]]).await.unwrap_err();
    assert!(unreadable.contains("neither secret opens 2"), "{unreadable}");
    assert_eq!(remuda(&cluster, &["admin", "reseal", swapped[0], swapped[1]]).await.unwrap(), "Resealed: 2\n");

    cluster.gateways[0].stop(Signal::KILL).await;
    cluster.hosts[0].stop(Signal::TERM).await;
    cluster.add_host(&swapped[..1]).await;
    assert_eq!(session.bash("echo new host").await, "new host\n");
    assert_eq!(own.received().last().unwrap().headers["authorization"], format!("Bearer {KEY}"));
    cluster.finish().await;
}
