use remuda_harness::{Process, Signal};

use super::*;

async fn failure(mut command: tokio::process::Command) -> String {
    let output = remuda_harness::soon("a refusal", command.output()).await.unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[tokio::test]
async fn a_bad_setting_stops_start_up_and_is_named() {
    let cluster = plan().nodes(0, 0).start().await;
    let file = |name: &str, text: &str| {
        let path = cluster.dir.path().join(name);
        std::fs::write(&path, text).unwrap();
        format!("--config={}", path.display())
    };
    for (flag, variable, named) in [
        ("--lissen=x".to_owned(), None, "--lissen"),
        ("--listen=nowhere".to_owned(), None, "--listen"),
        ("--log-level=info".to_owned(), Some(("REMUDA_SECRET", "hunter2")), "REMUDA_SECRET: it must have at least 32"),
        ("--log-level=info".to_owned(), Some(("REMUDA_SECRET", "")), "--secret (REMUDA_SECRET)"),
        ("--log-level=info".to_owned(), Some(("REMUDA_DATABASE_URL", "mysql://u:hunter2@h")), "REMUDA_DATABASE_URL"),
        ("--log-level=info".to_owned(), Some(("REMUDA_REDIS_URL", "hunter2")), "REMUDA_REDIS_URL"),
        (file("unknown.toml", "lissen = 1"), None, "lissen in"),
        (file("value.toml", "public_url = 'team.example'"), None, "public_url in"),
        (file("syntax.toml", "\nsecret = hunter2"), None, "line 2"),
    ] {
        let mut command = cluster.command(&["gateway", &flag]);
        command.envs(variable);
        let message = failure(command).await;
        assert!(message.contains(named) && !message.contains("hunter2"), "{named}: {message}");
    }
    cluster.finish().await;
}

#[tokio::test]
async fn a_flag_beats_a_variable_which_beats_the_file() {
    let cluster = plan().nodes(0, 0).start().await;
    let path = cluster.dir.path().join("saved-on-windows.toml");
    std::fs::write(&path, "\u{feff}tenant = 'acme'\r\n\r\nUser = 'ann@acme.example'\r\npublic-url = 'http://file.example'\r\ntick = '1s'\r\n").unwrap();
    for (flags, variable, host) in [
        (&[][..], "", "file"),
        (&[], "http://variable.example/", "variable"),
        (&["--public-url=http://flag.example"], "http://variable.example", "flag"),
    ] {
        let mut command = cluster.command(&["admin", "link"]);
        command
            .args(flags)
            .env("REMUDA_CONFIG", &path)
            .env("REMUDA_PUBLIC_URL", variable)
            .env("REMUDA_PORT", "tcp://injected");
        let output = command.output().await.unwrap();
        assert!(output.stdout.starts_with(format!("http://{host}.example/?token=").as_bytes()), "{output:?}");
        assert!(String::from_utf8(output.stderr).unwrap().contains("REMUDA_PORT is not a setting"));
    }
    cluster.finish().await;
}

#[tokio::test]
async fn migrate_is_safe_from_several_places_at_once_and_servers_need_it() {
    let cluster = plan().nodes(0, 0).start().await;
    sqlx::query("CREATE DATABASE fresh").execute(&cluster.sql).await.unwrap();
    let url = format!("--database-url={}", cluster.postgres.0.url().replace("/postgres?", "/fresh?"));
    assert!(failure(cluster.command(&["gateway", &url])).await.contains("run `remuda migrate`"));
    for _ in 0..2 {
        let runs = (0..4).map(async |_| cluster.command(&["migrate", &url]).output().await.unwrap());
        for output in futures_util::future::join_all(runs).await {
            assert!(output.status.success(), "{output:?}");
        }
    }
    let mut gateway = Process::spawn(cluster.command(&["gateway", &url]));
    assert_eq!(gateway.ops("/healthz").await.status(), 200);
    let metrics = gateway.ops("/metrics").await.text().await.unwrap();
    assert!(
        metrics.lines().all(|line| line.is_empty() || line.starts_with('#') || line.starts_with("remuda_")),
        "{metrics}"
    );
    assert!(gateway.stop(Signal::TERM).await.success());

    cluster.finish().await;
}
