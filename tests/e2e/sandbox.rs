use remuda_harness::{SECRET, eventually};

use super::*;

/// Whether a process with this word on its command line runs anywhere on the machine.
pub fn runs(marker: &str) -> bool {
    let lines = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| std::fs::read(entry.path().join("cmdline")).ok());
    lines.into_iter().any(|line| line.split(|byte| *byte == 0).any(|word| word == marker.as_bytes()))
}

/// A number of seconds to sleep that no other process has.
pub fn marker() -> String {
    format!("600.{}", remuda_scripted_model::micros())
}

#[tokio::test]
async fn nothing_of_the_node_or_of_another_workspace_can_be_read() {
    let (cluster, session) = started(plan().set("REMUDA_MODEL_KEY", "sk-of-the-node")).await;
    let other = session.user.create(json!({})).await;
    other.put("private", "of-another-workspace").await;
    let others_file = cluster.dir.path().join(format!("host-0/workspaces/{}/work/private", other.id));
    assert!(others_file.exists());
    let (others_file, host) = (others_file.display(), cluster.hosts[0].pid);

    let seen = session.bash(&format!("id -u; grep CapEff /proc/self/status; env; cat /proc/*/environ /proc/{host}/environ {others_file} ../*/work/private; ls -l /proc/self/fd/; touch /usr/x /x /etc/x")).await;
    assert!(
        seen.starts_with("1000\nCapEff:\t0000000000000000\n") && seen.matches("Read-only file system").count() == 3,
        "{seen}"
    );
    assert!(!seen.contains("remuda\n") && !seen.contains("socket:"), "a descriptor leaked: {seen}");
    session.bash(&format!("ln -s {others_file} file; ln -s ../../{}/work dir; ln -s /proc/self/environ environ; ln -s {others_file} AGENTS.md; mkfifo pipe", other.id)).await;
    let mut calls = vec![
        call("grep", json!({"pattern": "."})),
        call("glob", json!({"pattern": "**/priv*"})),
        call("grep", json!({"pattern": ".", "path": "dir"})),
    ];
    let paths = [
        "file",
        "dir/private",
        "environ",
        "pipe",
        "/proc/self/environ",
        &others_file.to_string(),
        &format!("../../{}/work/private", other.id),
    ]
    .map(str::to_owned);
    for path in &paths {
        calls.extend([
            call("read", json!({"file_path": path})),
            write(path, "x"),
            call("edit", json!({"file_path": path, "old_string": "of", "new_string": "x"})),
        ]);
        assert_eq!(
            session.try_call("workspace/read", json!({"path": path})).await.unwrap_err()["code"],
            "gateway/input-invalid",
            "{path}"
        );
        assert!(
            session.transfer(reqwest::Method::PUT, "workspace.file", &[("path", path)], vec![b'x']).await.is_err(),
            "{path}"
        );
    }
    let results = session.tools(&calls).await;
    assert_eq!([text(&results[0]), text(&results[1])], ["Found 0 matching lines.\n", "Found 0 files.\n"]);
    assert!(results[2..].iter().all(|result| result["message"]["isError"] == true));

    let everything = json!(cluster.log(&session.id).await).to_string();
    for secret in [SECRET, "sk-of-the-node", "for-tests", "of-another-workspace", "REMUDA_"] {
        assert!(!everything.contains(secret), "{secret}");
    }
    assert_eq!(other.get("private").await, b"of-another-workspace");
    cluster.finish().await;
}

#[tokio::test]
async fn the_clusters_own_ports_cannot_be_reached() {
    let (mut cluster, session) = started(plan()).await;
    let grpc: std::net::SocketAddr = cluster.hosts[0].logged("joined", "address").await.parse().unwrap();
    for port in [cluster.postgres.0.port, cluster.redis.0.port, grpc.port()] {
        let direct = format!("(exec 3<>/dev/tcp/127.0.0.1/{port}) 2>/dev/null || echo direct refused");
        let proxied = |flags: &str, host: &str| {
            format!(
                "curl -s -o /dev/null -w '%{{http_code}}%{{http_connect}} ' --noproxy '' {flags} http://{host}:{port}/"
            )
        };
        let command =
            [direct, proxied("", "127.0.0.1"), proxied("", "localhost"), proxied("-p", "127.0.0.1")].join("; ");
        let results = session
            .tools(&[bash(&command), call("web_fetch", json!({"url": format!("http://0x7f000001:{port}/")}))])
            .await;
        assert!(text(&results[0]).starts_with("direct refused\n403000 403000 000403 "), "{}", text(&results[0]));
        assert!(results.iter().all(|result| text(result).contains("is a private address")));
    }
    cluster.finish().await;
}

#[tokio::test]
async fn a_command_that_breaks_a_limit_is_stopped_and_other_sessions_go_on() {
    let limits = [
        ("REMUDA_COMMAND_MEMORY", "100MiB"),
        ("REMUDA_COMMAND_PROCESSES", "50"),
        ("REMUDA_WORKSPACE_SIZE", "30MiB"),
        ("REMUDA_COMMAND_OUTPUT", "1MiB"),
    ];
    let (cluster, bystander) =
        started(limits.into_iter().fold(plan(), |plan, (name, value)| plan.set(name, value))).await;
    let (mut tab, sleeper) = (bystander.follow().await, marker());
    bystander.play(json!([[bash("until [ -e go ]; do sleep 0.05; done; echo fine")]])).await;
    // Each is bounded, in case the limit fails.
    for (command, timeout, cause) in [
        ("(head -c 400M /dev/zero; sleep 30) | tail".to_owned(), 40_000, "100 MiB of memory"),
        (format!("for i in $(seq 200); do setsid sleep {sleeper} & done 2>/dev/null; wait"), 40_000, "50 processes"),
        (
            "for i in $(seq 20); do head -c 10M /dev/zero >/tmp/$i; done; sleep 30".to_owned(),
            40_000,
            "grew past 30 MiB",
        ),
        (
            "exec 3>a 4>b; rm a b; head -c 20M /dev/zero >&3; head -c 20M /dev/zero >&4; sleep 30".to_owned(),
            40_000,
            "grew past 30 MiB",
        ),
        ("yes | head -c 100M".to_owned(), 40_000, "printed more than 1 MiB"),
        (format!("sleep {sleeper}"), 200, "ran longer than 200ms"),
    ] {
        let session = bystander.user.create(json!({})).await;
        let result = session.tools(&[call("bash", json!({"command": command, "timeoutMs": timeout}))]).await.remove(0);
        assert!(code(&result) == "LIMIT_EXCEEDED" && text(&result).contains(cause), "{command}: {}", text(&result));
        assert_eq!(session.bash("rm -f /tmp/*; echo again").await, "again\n");
    }
    assert!(!runs(&sleeper));
    bystander.put("go", "").await;
    tab.turn_end(1).await;
    assert_eq!(tab.texts("tool/result"), ["fine\n"]);
    let full = bystander.transfer(reqwest::Method::PUT, "workspace.file", &[("path", "big")], vec![1; 31 << 20]).await;
    assert_eq!(full.unwrap_err()["code"], "gateway/too-large");
    cluster.finish().await;
}

#[tokio::test]
async fn cancel_ends_the_whole_process_tree_and_gives_every_call_a_result() {
    let (cluster, session) = started(plan().set("REMUDA_MODEL_API", "anthropic")).await;
    let (mut tab, sleeper) = (session.follow().await, marker());
    let stubborn =
        format!("echo so far | tee partial; trap '' TERM HUP INT; setsid sleep {sleeper} & (sleep {sleeper} &); wait");
    session.play(json!([[bash(&stubborn), write("never", "x"), call("read", json!({"file_path": "partial"}))]])).await;
    eventually("the command", async || runs(&sleeper).then_some(())).await;
    session.call("session/cancel", json!({})).await;
    assert_eq!(tab.turn_end(1).await["kind"], "aborted");
    assert!(!runs(&sleeper));
    assert_eq!(tab.results().iter().map(code).collect::<Vec<_>>(), ["CANCELLED"; 3]);
    assert_eq!(text(&tab.results()[0]), "so far\n\n[stopped]");
    assert_eq!(session.call("workspace/diff", json!({"turn": 1})).await["files"][0]["path"], "partial");
    assert_eq!(session.bash("ls").await, "partial\n");
    cluster.finish().await;
}

#[tokio::test]
async fn without_a_sandbox_a_command_is_refused_with_the_reason() {
    let bin = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink("/usr/bin/setpriv", bin.path().join("setpriv")).unwrap();
    let (cluster, session) = started(plan().set("PATH", bin.path().display())).await;
    let results = session.tools(&[bash("touch made"), call("glob", json!({"pattern": "*"}))]).await;
    assert!(code(&results[0]) == "SANDBOX_UNAVAILABLE" && text(&results[0]).contains("bubblewrap"));
    assert_eq!(text(&results[1]), "Found 0 files.\n");
    cluster.finish().await;
}
