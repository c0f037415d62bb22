use std::os::unix::fs::{MetadataExt, PermissionsExt};

use remuda_harness::{Signal, eventually};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::*;

#[tokio::test]
async fn a_turn_runs_with_tls_on_every_link_and_an_untrusted_store_is_refused() {
    let mut cluster = plan().nodes(0, 0).set("REMUDA_NODE_TLS", "true").start().await;
    let [certificate, key, stranger] =
        ["own.crt", "own.key", "stranger.crt"].map(|name| cluster.dir.path().join(name).display().to_string());
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
    for (path, text) in
        [(&certificate, own.cert.pem()), (&key, own.signing_key.serialize_pem()), (&stranger, other.cert.pem())]
    {
        std::fs::write(path, text).unwrap();
    }
    // Postgres takes only a key of its own.
    let database = cluster.dir.path().join("postgres/data");
    for (from, name) in [(&certificate, "server.crt"), (&key, "server.key")] {
        std::fs::copy(from, database.join(name)).unwrap();
        std::fs::set_permissions(database.join(name), PermissionsExt::from_mode(0o600)).unwrap();
        std::os::unix::fs::chown(database.join(name), Some(database.metadata().unwrap().uid()), None).unwrap();
    }
    for sql in ["ALTER SYSTEM SET ssl = on", "SELECT pg_reload_conf()"] {
        sqlx::raw_sql(sql).execute(&cluster.sql).await.unwrap();
    }
    let (redis, port) = (&cluster.redis.0, remuda_local_stores::free_port().unwrap());
    let mut plain = tokio::net::TcpStream::connect(("127.0.0.1", redis.port)).await.unwrap();
    let settings = format!("tls-cert-file {certificate} tls-key-file {key} tls-auth-clients no tls-port {port}");
    plain.write_all(format!("AUTH {}\r\nCONFIG SET {settings}\r\nQUIT\r\n", redis.password).as_bytes()).await.unwrap();
    let mut answers = String::new();
    plain.read_to_string(&mut answers).await.unwrap();
    assert_eq!(answers, "+OK\r\n".repeat(3));

    let redis_url = format!("rediss://:{}@localhost:{port}", redis.password);
    let database_url = cluster.postgres.0.url().split('?').next().unwrap().replace("127.0.0.1", "localhost");
    let trusting = |file: &String| {
        [
            ("REMUDA_DATABASE_URL", format!("{database_url}?sslmode=verify-full&sslrootcert={file}")),
            ("SSL_CERT_FILE", file.clone()),
        ]
    };
    cluster.plan.env.push(("REMUDA_REDIS_URL", redis_url));
    cluster.plan.env.extend(trusting(&stranger));
    eventually("both stores to be refused", async || {
        (remuda(&cluster, &["doctor"]).await.unwrap_err().matches("invalid peer certificate").count() >= 2)
            .then_some(())
    })
    .await;
    cluster.plan.env.extend(trusting(&certificate));
    cluster.add_host(&[]).await;
    cluster.add_host(&[]).await;
    cluster.add_gateway(&["--tls-cert", &certificate, "--tls-key", &key, "--public-url", "https://localhost"]).await;

    let ann = cluster.ann().await;
    assert!(reqwest::get(format!("http://{}", ann.address)).await.is_err());
    let http =
        reqwest::Client::builder().tls_certs_only([reqwest::Certificate::from_pem(own.cert.pem().as_bytes()).unwrap()]);
    let client = remuda_client::Client::with(
        http,
        format!("https://localhost:{}", ann.address.port()).parse().unwrap(),
        &ann.token,
    );
    let session = remuda_harness::User { client: client.unwrap(), ..ann }.create(json!({})).await;
    let mut tab = session.follow().await;
    session.prompt(&held_at("gate")).await;
    tab.until(|tab| tab.live == "before ").await;
    let owner = cluster.owner(&session).await.unwrap();
    cluster.hosts[owner].stop(Signal::KILL).await;
    cluster.model.open("gate");
    assert_eq!(tab.turn_end(1).await, completed());
    assert_eq!(cluster.gateways[0].metric("remuda_redis_up").await, 1.0);

    let mut node =
        tokio::net::TcpStream::connect(cluster.hosts[1 - owner].logged("joined the cluster", "address").await)
            .await
            .unwrap();
    node.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").await.unwrap();
    const TLS_ALERT: u8 = 21;
    assert_eq!(node.read_u8().await.unwrap(), TLS_ALERT);
    cluster.finish().await;
}
