use reqwest::{Client, RequestBuilder, StatusCode};

use super::*;

fn browser() -> Client {
    Client::builder().redirect(reqwest::redirect::Policy::none()).build().unwrap()
}

fn who_am_i(base: &str) -> RequestBuilder {
    let body = json!({"type": "client-request", "rpcId": "1", "method": "user/me", "payload": {"args": {}}});
    browser().post(format!("{base}/api/user/me")).body(body.to_string())
}

fn upgrade(base: &str) -> RequestBuilder {
    let request =
        browser().get(format!("{base}/api/remote.mux")).header("connection", "upgrade").header("upgrade", "websocket");
    request.header("sec-websocket-version", "13").header("sec-websocket-key", "AAAAAAAAAAAAAAAAAAAAAA==")
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

async fn admin(cluster: &Cluster, what: &str, base: &str) -> String {
    let arguments = ["admin", what, "--tenant", "Acme", "--user", "Ann@Acme.example", "--public-url", base];
    String::from_utf8(cluster.command(&arguments).output().await.unwrap().stdout).unwrap().trim_end().to_owned()
}

#[tokio::test]
async fn a_link_signs_in_once_and_its_cookie_holds_only_for_our_own_page() {
    let mut cluster = plan().nodes(1, 2).start().await;
    let [base, other] =
        [format!("http://{}", cluster.address(0).await), format!("http://{}", cluster.address(1).await)];
    let link = admin(&cluster, "link", &base).await;
    browser().head(&link).send().await.unwrap();
    let (first, second) = tokio::join!(browser().get(&link).send(), browser().get(&link).send());
    let mut uses = [first.unwrap(), second.unwrap()];
    uses.sort_by_key(reqwest::Response::status);
    assert_eq!([uses[0].status(), uses[1].status()], [StatusCode::SEE_OTHER, StatusCode::UNAUTHORIZED]);
    assert_eq!((&uses[0].headers()["location"], uses[1].headers().get("set-cookie")), (&"./".parse().unwrap(), None));
    let set_cookie = uses[0].headers()["set-cookie"].to_str().unwrap();
    assert!(
        set_cookie.starts_with("remuda-auth-")
            && set_cookie.contains("HttpOnly")
            && set_cookie.contains("SameSite=Strict")
    );
    let cookie = set_cookie.split(';').next().unwrap();

    for (request, ok) in [(who_am_i as fn(&str) -> RequestBuilder, 200), (upgrade, 101)] {
        assert_eq!(
            status(request(&base).header("cookie", format!("a=é; {cookie}").into_bytes()).header("origin", &base))
                .await,
            ok
        );
        assert_eq!(status(request(&base).header("cookie", cookie).header("origin", &other)).await, 403);
        assert_eq!(status(request(&base).header("cookie", cookie).header("host", "rebound.example")).await, 403);
        assert_eq!(status(request(&base).header("cookie", &cookie[..cookie.len() - 2])).await, 401);
        assert_eq!(status(request(&other).header("cookie", cookie)).await, 401);
        assert_eq!(status(request(&base)).await, 401);
    }
    let unused = admin(&cluster, "link", &base).await;
    assert_eq!(status(who_am_i(&base).bearer_auth(unused.split_once("token=").unwrap().1)).await, 401);
    sqlx::query("UPDATE credentials SET expires_at = now()").execute(&cluster.sql).await.unwrap();
    assert_eq!(status(browser().get(&unused)).await, 401);
    assert_eq!(status(who_am_i(&base).header("cookie", cookie)).await, 401);
    cluster.finish().await;
}

#[tokio::test]
async fn a_token_is_printed_alone_and_stored_hashed() {
    let (mut cluster, session) = started(plan()).await;
    let base = format!("http://{}", cluster.address(0).await);
    let token = admin(&cluster, "token", &base).await;
    assert!(!token.contains(char::is_whitespace));
    // The tenant and the address were typed in another case, and are the same.
    let again = remuda_harness::User::new(session.user.address, token.clone());
    assert_eq!(again.call("session/list", json!({})).await["items"][0]["sessionId"], session.id);
    assert_eq!(status(who_am_i(&base).header("authorization", format!("bearer {token}"))).await, 200);
    assert_eq!(status(who_am_i(&base).bearer_auth(format!("{token}0"))).await, 401);
    let stored: Vec<String> = sqlx::query_scalar("SELECT encode(hash, 'escape') || c::text FROM credentials c")
        .fetch_all(&cluster.sql)
        .await
        .unwrap();
    assert!(stored.iter().all(|row| !row.contains(&token["remuda_".len()..])));
    cluster.finish().await;
}

#[tokio::test]
async fn the_public_host_is_trusted_and_its_prefix_is_optional() {
    let (mut cluster, session) = started(plan().set("REMUDA_PUBLIC_URL", "https://team.example/agents")).await;
    let base = format!("http://{}", cluster.address(0).await);
    for base in [base.clone(), format!("{base}/agents")] {
        assert_eq!(status(who_am_i(&base).bearer_auth(&session.user.token).header("host", "team.example")).await, 200);
    }
    let bare = browser().get(format!("{base}/agents?token=t")).send().await.unwrap();
    assert_eq!(bare.headers()["location"], "/agents/?token=t");
    let signed_in = browser().get(admin(&cluster, "link", &base).await).send().await.unwrap();
    assert!(signed_in.headers()["set-cookie"].to_str().unwrap().contains("Secure"));
    cluster.finish().await;
}

#[tokio::test]
async fn the_page_is_served_compressed_with_cache_headers() {
    let mut cluster = plan().nodes(0, 1).start().await;
    let base = format!("http://{}", cluster.address(0).await);
    let page = browser().get(&base).send().await.unwrap();
    assert_eq!((page.status().as_u16(), page.headers()["cache-control"].to_str().unwrap()), (200, "no-cache"));
    assert_eq!(status(browser().get(&base).header("if-none-match", &page.headers()["etag"])).await, 304);
    let html = page.text().await.unwrap();
    let script = html.split('"').find(|part| part.contains("assets/") && part.ends_with(".js")).unwrap();
    for (accepted, encoding) in [("gzip, br", Some("br")), ("gzip, br;q=0", Some("gzip")), ("identity", None)] {
        let file = browser().get(format!("{base}/{script}")).header("accept-encoding", accepted).send().await.unwrap();
        assert_eq!(file.headers().get("content-encoding").map(|value| value.to_str().unwrap()), encoding);
        assert!(file.headers()["cache-control"].to_str().unwrap().contains("immutable"));
        assert!(file.headers()["content-type"].to_str().unwrap().contains("javascript"));
    }
    assert_eq!(status(browser().get(format!("{base}/assets/missing.js"))).await, 404);
    cluster.finish().await;
}
