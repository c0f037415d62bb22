use std::{os::unix::fs::PermissionsExt, path::Path};

use remuda_harness::{Process, Signal, User, eventually};
use rustix::process::{Pid, kill_process};

use super::*;

/// Starts `remuda up`, and returns it with a person who has a token.
async fn up(data: &Path, flags: &[&str]) -> (Process, User) {
    let mut command = Process::command(BINARY.as_ref());
    command.args(["up", "--listen", "127.0.0.1:0", "--data"]).arg(data).args(flags);
    let mut up = Process::spawn(command);
    let link: url::Url = up.line("/?token=").await.trim().parse().unwrap();
    let mut admin = Process::command(BINARY.as_ref());
    let token =
        admin.args(["admin", "token", "--tenant", "t", "--user", "a@b", "--data"]).arg(data).output().await.unwrap();
    (up, User::new(link.socket_addrs(|| None).unwrap()[0], String::from_utf8(token.stdout).unwrap()))
}

async fn gone(pids: &[u32]) {
    let lives =
        |pid: &u32| std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "));
    eventually("the servers to end", async || (!pids.iter().any(lives)).then_some(())).await;
}

#[tokio::test]
async fn a_prompt_acknowledged_just_before_every_process_is_killed_is_answered_after_a_restart() {
    let dir = tempfile::tempdir().unwrap();
    let model =
        remuda_scripted_model::ScriptedModel::start(([127, 0, 0, 1], 0).into(), Default::default()).await.unwrap();
    let flags = ["--model-url", &model.url(), "--model", "scripted"];
    let (mut process, ann) = up(dir.path(), &flags).await;
    let session = ann.create(json!({})).await;
    session.prompt(&held_at("go")).await;
    let everything = process.descendants();
    session.prompt(&saying("queued")).await;
    for pid in [process.pid].iter().chain(&everything) {
        let _ = kill_process(Pid::from_raw(*pid as i32).unwrap(), Signal::KILL);
    }
    process.exit().await;

    model.open("go");
    let (mut process, after) = up(dir.path(), &flags).await;
    let session = session.via(after.address);
    // With no tab open.
    let replied = async || session.page(json!({})).await.to_string().contains(r#""turn":2"#).then_some(());
    eventually("the queued prompt's turn", replied).await;
    let mut tab = session.follow().await;
    assert_eq!(tab.turn_end(2).await, completed());
    assert_eq!(tab.texts("assistant/message"), ["before after", "queued"]);
    remuda_harness::log_rules::check(&tab.snapshot["header"], &tab.events).unwrap();

    // Killed alone, it takes its servers along.
    let servers = process.descendants();
    process.stop(Signal::KILL).await;
    gone(&servers).await;
}

#[tokio::test]
async fn up_starts_its_stores_again_when_they_are_killed_in_mid_reply() {
    let dir = tempfile::tempdir().unwrap();
    let model =
        remuda_scripted_model::ScriptedModel::start(([127, 0, 0, 1], 0).into(), Default::default()).await.unwrap();
    let (mut process, ann) = up(dir.path(), &["--model-url", &model.url(), "--model", "scripted"]).await;
    let session = ann.create(json!({})).await;
    let mut tab = session.follow().await;
    session.prompt(&held_at("go")).await;
    tab.until(|tab| tab.live == "before ").await;
    let servers = process.descendants();
    for pid in &servers {
        let _ = kill_process(Pid::from_raw(*pid as i32).unwrap(), Signal::KILL);
    }
    gone(&servers).await;
    model.open("go");
    assert_eq!(tab.turn_end(1).await, completed());
    assert_eq!(tab.texts("assistant/message"), ["before after"]);
    let is_redis =
        |pid: &u32| std::fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|name| name.ends_with("-server\n"));
    eventually("a new Redis", async || process.descendants().into_iter().find(is_redis)).await;
    assert!(process.stop(Signal::INT).await.success());
}

#[tokio::test]
async fn up_is_a_private_demo_that_stops_cleanly() {
    let dir = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o700)).tempdir().unwrap();
    let data = dir.path().join("a directory with spaces");
    let (mut process, ann) = up(&data, &[]).await;
    assert_eq!(ann.call("user/me", json!({})).await["demo"], true);
    let session = ann.create(json!({})).await;
    let mut tab = session.follow().await;
    session.prompt("hello").await;
    tab.until(|tab| tab.live.contains("The test passes")).await;
    assert!(tab.texts("tool/result").iter().any(|output| output.starts_with("ok: 1 + 2 + 3")));

    assert_eq!(data.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    let settings: toml::Table = std::fs::read_to_string(data.join("remuda.toml")).unwrap().parse().unwrap();
    let mut database: url::Url = settings["database_url"].as_str().unwrap().parse().unwrap();
    database.set_password(Some("guess")).unwrap();
    assert!(remuda_store::Store::connect(database.as_str()).await.err().unwrap().to_string().contains("password"));
    let mut second = Process::command(BINARY.as_ref());
    let second = second.args(["up", "--listen", "127.0.0.1:0", "--data"]).arg(&data).output().await.unwrap();
    assert!(String::from_utf8(second.stderr).unwrap().contains("another Remuda"));

    let servers = process.descendants();
    assert!(process.stop(Signal::INT).await.success());
    gone(&servers).await;
}
