//! What sharing a cluster costs a tenant.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use remuda_harness::{Signal, User};
use serde_json::json;
use tokio::task::JoinSet;

use crate::{
    first_token,
    measure::{Samples, ratio, report},
};

const FLOODERS: u32 = 16;

/// A third each of prompts, new sessions and lists, by the clock and for a minute at most.
async fn flood(user: User, per_second: u32, served: Arc<AtomicU32>) {
    let session = user.create(json!({})).await;
    let mut clock = tokio::time::interval(Duration::from_secs(FLOODERS.into()) / per_second);
    for round in 0..60 * per_second / FLOODERS {
        clock.tick().await;
        let (method, args) = match round % 3 {
            0 => ("session/prompt", session.prompt_args("queue", r#"script:[[{"words":20}]]"#)),
            1 => ("session/create", json!({})),
            _ => ("session/list", json!({})),
        };
        served.fetch_add(user.try_call(method, args).await.is_ok().into(), Relaxed);
    }
}

pub async fn flooded() {
    let mut cluster = first_token::plan().start().await;
    let ann = cluster.ann().await;
    // New connections to Postgres are slow at first, which would flatter the ratio.
    first_token::measure(&cluster, &ann).await;
    let [.., quiet] = first_token::measure(&cluster, &ann).await;
    report("first-token overhead, alone", &quiet);
    for (tenant, per_second, what) in [("loud", 400, "at its limit"), ("louder", 1600, "in a burst")] {
        let (mut flooders, served, began) = (JoinSet::new(), Arc::<AtomicU32>::default(), Instant::now());
        for index in 0..FLOODERS {
            let user = cluster.user(tenant, &format!("user{index}@{tenant}.example")).await;
            flooders.spawn(flood(user, per_second, served.clone()));
        }
        let [.., flooded] = first_token::measure(&cluster, &ann).await;
        flooders.shutdown().await;
        report(&format!("beside a tenant {what}, {per_second} calls/s"), &flooded);
        report("its calls served", format!("{:.0}/s", f64::from(served.load(Relaxed)) / began.elapsed().as_secs_f64()));
        ratio("p99 to p99 alone", flooded.quantile(0.99), quiet.quantile(0.99));
    }
    cluster.abandon().await;
}

pub async fn listing() {
    let mut cluster = crate::plan().start().await;
    let ann = cluster.ann().await;
    for index in 1..100 {
        cluster.user("acme", &format!("user{index}@acme.example")).await;
    }
    // Everybody owns 10,000. One in fifty is shared with the tenant, and one in ninety-nine with the first person.
    let fill = "WITH people AS (SELECT array_agg(user_id ORDER BY user_id) AS ids, min(tenant_id::text)::uuid AS tenant FROM members)
        INSERT INTO sessions (id, tenant_id, holder_id, create_key, root_id, created_at, updated_at, version, title,
                              team_role, guests, changed_at)
        SELECT id, tenant, ids[n % 100 + 1], id, id, n, n, 1, 'A session with a title', (n % 50 = 7)::int,
               CASE WHEN n % 99 = 0 AND n % 100 > 0 THEN ids[1:1] ELSE '{}' END, now() - interval '1 day'
        FROM people, (SELECT n, lpad(to_hex(n), 32, '0')::uuid AS id FROM generate_series(1, 1000000) n) rows";
    sqlx::query(fill).execute(&cluster.sql).await.unwrap();
    sqlx::query("ANALYZE").execute(&cluster.sql).await.unwrap();
    let other = cluster.user("acme", "user1@acme.example").await;
    for (what, user) in
        [("a page, for the owner of 10,000 of 1,000,000", other), ("who is also a guest in 10,000", ann)]
    {
        let (mut times, mut cursor) = (Samples::default(), json!(null));
        for _ in 0..200 {
            let began = Instant::now();
            let mut page = user.call("session/list", json!({"cursor": cursor})).await;
            times.0.push(began.elapsed());
            assert_eq!(page["items"].as_array().unwrap().len(), 100);
            cursor = page["nextCursor"].take();
        }
        report(what, times);
    }
    cluster.abandon().await;
}

pub async fn revocation() {
    let mut cluster = crate::plan().nodes(1, 2).start().await;
    let session = cluster.ann().await.create(json!({})).await;
    let guest = cluster.user("acme", "bob@acme.example").await.session(&session.id).via(cluster.address(1).await);
    let share = |role| json!({"subject": {"kind": "user", "email": "bob@acme.example"}, "role": role});
    for what in ["until a stream on another gateway ends", "the same without Redis"] {
        let mut times = Samples::default();
        for _ in 0..30 {
            session.call("session/share", share(Some("viewer"))).await;
            let mut tab = guest.follow().await;
            tokio::time::sleep(Duration::from_millis(fastrand::u64(..250))).await;
            let began = Instant::now();
            session.call("session/share", share(None)).await;
            while tab.read().await.is_ok() {}
            times.0.push(began.elapsed());
        }
        report(what, times);
        cluster.redis.1.signal(Signal::KILL);
    }
    cluster.abandon().await;
}
