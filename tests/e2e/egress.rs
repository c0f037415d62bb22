//! Outside hosts are loopback listeners here. The operator lists their address and gives them names, and a name still
//! needs approval.

use axum::{
    Router,
    extract::Path,
    response::{Html, Redirect},
    routing::get,
};
use remuda_harness::Site;

use super::*;

async fn site() -> Site {
    let moved = async |Path(port): Path<u16>| Redirect::temporary(&format!("http://127.0.0.1:{port}/"));
    let results = r#"{"results": [{"url": "https://docs.example/a", "title": "A page", "content": "About it"}]}"#;
    Site::serve(
        Router::new()
            .route("/", get(Html("<h1>Hello</h1><script>no()</script>")))
            .route("/to/{port}", get(moved))
            .route("/search", get(results)),
    )
    .await
}

fn reaching(site: &Site) -> Plan {
    plan().set("REMUDA_ALLOW_HOSTS", site.rule()).set("REMUDA_RESOLVE", "packages.test=127.0.0.1, other.test=127.0.0.1")
}

fn fetch(url: &str) -> Value {
    call("web_fetch", json!({"url": url}))
}

#[tokio::test]
async fn the_first_connection_to_a_host_waits_for_an_approval_that_then_holds() {
    let site = site().await;
    let (cluster, session) = started(reaching(&site)).await;
    let (mut tab, mut state) = (session.follow().await, session.state().await);
    let (url, other) = (format!("http://packages.test:{}/", site.port), format!("http://other.test:{}/", site.port));
    let both_ways = format!("curl -s {url} >a & curl -sp {url} >b; wait; head -qc 9 a b");
    session
        .play(json!([[bash(&both_ways)], [fetch(&url)], [bash(&format!("curl -sf {other}; curl -sf {other}"))]]))
        .await;
    assert_eq!(
        approval(&mut state).await["subject"],
        json!({"kind": "host", "host": format!("packages.test:{}", site.port)})
    );
    assert_eq!(site.requests(), [""; 0]);
    decide(&session, &mut state, "allowed-once").await;
    decide(&session, &mut state, "rejected").await;
    tab.turn_end(1).await;
    let results = tab.texts("tool/result");
    assert_eq!(results[..2], ["<h1>Hello<h1>Hello", "# Hello"]);
    assert!(results[2].contains("was not approved"));
    assert_eq!((tab.data("approval/asked").len(), site.requests().len()), (2, 3));

    let second = session.user.create(json!({})).await;
    second.play(json!([[fetch(&url)]])).await;
    approval(&mut second.state().await).await;
    cluster.finish().await;
}

#[tokio::test]
async fn a_private_address_is_refused_after_resolution_and_on_a_redirect() {
    let (site, private) = (site().await, site().await);
    let (cluster, session) = started(reaching(&site)).await;
    let (mut tab, mut state) = (session.follow().await, session.state().await);
    let (named, redirected) =
        (format!("http://other.test:{}/", private.port), format!("http://{}/to/{}", site.rule(), private.port));
    session
        .play(json!([
            [fetch(&named)],
            [bash(&format!("curl -sf {named}")), fetch(&redirected), bash(&format!("curl -sfL {redirected}"))]
        ]))
        .await;
    decide(&session, &mut state, "allowed-once").await;
    tab.turn_end(1).await;
    assert!(
        tab.texts("tool/result").iter().all(|result| result.contains("is a private address")),
        "{:?}",
        tab.texts("tool/result")
    );
    assert_eq!((site.requests().len(), private.requests().len()), (2, 0));
    cluster.finish().await;
}

#[tokio::test]
async fn an_admin_lists_public_hosts_for_their_own_tenant() {
    let (site, private) = (site().await, site().await);
    let (mut cluster, session) = started(reaching(&site)).await;
    let hosts = json!({"hosts": [" *.Test:* ", "", private.rule()]});
    assert_eq!(
        session.user.try_call("tenant/setAllowedHosts", hosts.clone()).await.unwrap_err()["code"],
        "gateway/forbidden"
    );
    cluster.store.enrol("acme", "admin@acme.example", Some(remuda_proto::calls::TenantRole::Admin)).await.unwrap();
    let admin = cluster.user("acme", "admin@acme.example").await;
    assert!(
        admin.try_call("tenant/setAllowedHosts", json!({"hosts": ["a b"]})).await.unwrap_err()["message"]
            .as_str()
            .unwrap()
            .contains("a b")
    );
    admin.call("tenant/setAllowedHosts", hosts).await;
    assert_eq!(
        cluster.user("rival", "eve@rival.example").await.call("tenant/allowedHosts", json!({})).await,
        json!({"hosts": []})
    );

    let results = session
        .tools(&[fetch(&format!("http://packages.test:{}", site.port)), fetch(&format!("http://{}", private.rule()))])
        .await;
    assert!(text(&results[0]) == "# Hello" && text(&results[1]).contains("is a private address"));
    cluster.finish().await;
}

#[tokio::test]
async fn web_search_exists_only_with_an_endpoint() {
    let site = site().await;
    for endpoint in [String::new(), format!("http://{}/", site.rule())] {
        let (cluster, session) = started(plan().set("REMUDA_SEARCH_URL", &endpoint)).await;
        let result = session.tools(&[call("web_search", json!({"queries": ["a&b 马"]}))]).await.remove(0);
        assert_eq!(cluster.model.received()[0].body["tools"].to_string().contains("web_search"), !endpoint.is_empty());
        assert!(if endpoint.is_empty() {
            code(&result) == "UNKNOWN_TOOL"
        } else {
            text(&result).contains("A page\nhttps://docs.example/a")
        });
        cluster.finish().await;
    }
    assert_eq!(site.requests(), ["/search?q=a%26b+%E9%A9%AC&format=json"]);
}

#[tokio::test]
async fn reads_run_at_the_same_time_and_a_cancel_answers_them_all() {
    let site = Site::serve(Router::new().fallback(std::future::pending::<()>)).await;
    let (cluster, session) = started(reaching(&site)).await;
    let (mut tab, stuck) = (session.follow().await, fetch(&format!("http://{}/", site.rule())));
    session.play(json!([[stuck, stuck, stuck, write("after", "x")]])).await;
    remuda_harness::eventually("three requests at once", async || (site.requests().len() == 3).then_some(())).await;
    session.call("session/cancel", json!({})).await;
    session.prompt(&saying("fine")).await;
    assert_eq!(tab.turn_end(2).await, completed());
    assert_eq!(tab.results().iter().map(code).collect::<Vec<_>>(), ["CANCELLED"; 4]);
    cluster.finish().await;
}
