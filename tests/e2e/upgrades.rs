//! What a release stored must open in every later one. `tests/fixtures/` has one directory for each schema.

use std::path::{Path, PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use remuda_harness::{Signal, User};
use tokio::process::Command;

use super::*;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures")
}

async fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// All that people can read of what the fixture holds.
async fn readable(user: &User) -> Value {
    let mut all = json!({});
    for method in ["tenant/providers", "tenant/policy", "tenant/allowedHosts", "gitCredentials/list", "session/list"] {
        all[method] = user.call(method, json!({})).await;
    }
    all["usage"] = user.call("tenant/usage", json!({"from": 1_790_000_000_000_u64, "to": 1_820_000_000_000_u64})).await
        ["rows"]
        .take();
    all["audit"] = user.call("tenant/audit", json!({})).await;
    all["search"] = user.call("session/search", json!({"query": "数据"})).await["items"][0]["snippet"].take();
    for row in all["session/list"]["items"].as_array().unwrap().clone() {
        let session = user.session(row["sessionId"].as_str().unwrap());
        let records = session.page(json!({"maxMessages": 500})).await["records"].take();
        let mut blobs = Vec::new();
        for id in records.to_string().split('"').filter(|text| text.starts_with("sha256:")) {
            blobs.push(BASE64_STANDARD.encode(session.download("session.blob", &[("id", id)]).await));
        }
        all[&session.id] = json!({
            "log": records,
            "blobs": blobs,
            "shares": session.call("session/shares", json!({})).await,
            "file": String::from_utf8(session.get("dir/notes.txt").await).unwrap(),
            "diff": session.call("workspace/diff", json!({"turn": 1})).await,
        });
    }
    all
}

/// A later version may say more, and never less.
fn assert_holds(now: &Value, then: &Value, path: &str) {
    match (now, then) {
        (_, Value::Object(fields)) => {
            fields.iter().for_each(|(key, then)| assert_holds(&now[key], then, &format!("{path}.{key}")))
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then, path));
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[tokio::test]
async fn what_each_earlier_schema_stored_opens_whole_and_goes_on() {
    let mut schemas = Vec::new();
    for fixture in std::fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path()) {
        let mut cluster = plan().nodes(0, 0).start().await;
        let dump = std::fs::read_to_string(fixture.join("database.sql")).unwrap();
        let restore = format!("DROP SCHEMA public CASCADE; CREATE SCHEMA public; {dump}; RESET ALL");
        sqlx::raw_sql(sqlx::AssertSqlSafe(restore)).execute(&cluster.sql).await.unwrap();
        let blobs = cluster.dir.path().join("restored");
        run(Command::new("cp").arg("-r").arg(fixture.join("blobs")).arg(&blobs)).await;
        cluster.plan.env.push(("REMUDA_BLOB_URL", format!("file://{}", blobs.display())));
        schemas.push((fixture.file_name().unwrap().to_owned(), remuda(&cluster, &["migrate"]).await.unwrap()));
        cluster.add_host(&[]).await;
        cluster.add_gateway(&[]).await;

        let expected: Value = serde_json::from_slice(&std::fs::read(fixture.join("expected.json")).unwrap()).unwrap();
        let ann = User::new(cluster.address(0).await, expected["token"].as_str().unwrap().to_owned());
        assert_holds(&readable(&ann).await, &expected["readable"], "");
        assert_eq!(remuda(&cluster, &["admin", "reseal"]).await.unwrap(), "Resealed: 2\n");
        let session = ann.session(expected["waiting"].as_str().unwrap());
        let mut tab = session.follow().await;
        decide(&session, &mut session.state().await, "allowed-once").await;
        assert_eq!(tab.turn_end(4).await, completed());
        assert_eq!(tab.texts("tool/result").last().unwrap(), "755 dir/notes.txt\n");
        cluster.finish().await;
    }
    let is_current = |(name, migrated): &(std::ffi::OsString, String)| {
        migrated.contains(&format!("version {}.", name.to_string_lossy().trim_start_matches("schema-")))
    };
    assert!(schemas.iter().any(is_current), "the newest schema has no fixture; see docs/testing.md");
}

#[tokio::test]
#[ignore = "it makes the fixture of a new schema"]
async fn make_fixture() {
    let (mut cluster, session) = started(plan().set("REMUDA_RESOLVE", "models.example=1.1.1.1")).await;
    let ann = cluster.admin("acme", "ann@acme.example").await;
    cluster.user("acme", "bob@acme.example").await;
    share(&session, "bob@acme.example", Some("prompter")).await;
    let provider = json!({"name": "own", "api": "anthropic", "url": "https://models.example", "key": "k", "models": [{"id": "m"}]});
    ann.call("tenant/setProvider", provider).await;
    ann.call("tenant/setPolicy", json!({"monthlyTokens": 1_000_000_000})).await;
    ann.call("tenant/setAllowedHosts", json!({"hosts": ["example.com"]})).await;
    ann.call("gitCredentials/set", json!({"url": "https://git.example", "token": "t"})).await;
    session.bash("mkdir dir; echo one >dir/notes.txt; chmod 755 dir/notes.txt; ln -s dir/notes.txt link").await;
    session
        .tools(&[
            bash("echo two >>link"),
            call("subagent", json!({"description": "Help", "prompt": saying("数据库 \0 🙂")})),
        ])
        .await;
    let mut tab = session.follow().await;
    session.prompt_with_file(&saying("Seen."), &[0, 255]).await;
    tab.turn_end(3).await;
    session.call("session/fork", json!({})).await;
    ann.call("commands/execute", json!({"agentId": session.id, "line": "/compact"})).await;
    tab.nth(1, "compaction/end").await;
    session.call("session/setPermission", json!({"permission": "ask"})).await;
    session.play(json!([[bash("echo $(stat -Lc %a link) $(readlink link)")]])).await;
    approval(&mut session.state().await).await;

    let expected = json!({"token": ann.token, "waiting": session.id, "readable": readable(&ann).await});
    cluster.hosts[0].stop(Signal::TERM).await;
    let fixture = fixtures().join(format!("schema-{}", cluster.store.migrate().await.unwrap()));
    std::fs::create_dir(&fixture).expect("a fixture never changes");
    let dump =
        run(Command::new("pg_dump").args(["--inserts", "--no-owner", "--no-privileges"]).arg(cluster.postgres.0.url()))
            .await;
    let dump = String::from_utf8(dump).unwrap();
    let statements: Vec<_> = dump.lines().filter(|line| !line.is_empty() && !line.starts_with(['\\', '-'])).collect();
    std::fs::write(fixture.join("database.sql"), statements.join("\n") + "\n").unwrap();
    std::fs::write(fixture.join("expected.json"), format!("{expected}\n")).unwrap();
    run(Command::new("cp").arg("-r").arg(cluster.dir.path().join("blobs")).arg(fixture.join("blobs"))).await;
    cluster.finish().await;
}

#[tokio::test]
async fn a_binary_runs_on_a_newer_schema_only_if_that_says_it_may() {
    let mut cluster = plan().nodes(0, 0).start().await;
    let latest = cluster.store.migrate().await.unwrap();
    sqlx::query("INSERT INTO migrations VALUES ($1 + 1, $1)").bind(latest).execute(&cluster.sql).await.unwrap();
    assert_eq!(remuda(&cluster, &["migrate"]).await.unwrap(), format!("The schema is at version {}.\n", latest + 1));
    cluster.add_gateway(&[]).await;
    sqlx::query("UPDATE migrations SET serves_from = version").execute(&cluster.sql).await.unwrap();
    for command in ["gateway", "migrate"] {
        assert!(remuda(&cluster, &[command]).await.unwrap_err().contains("run a newer Remuda"));
    }
    sqlx::query("DELETE FROM migrations").execute(&cluster.sql).await.unwrap();
    assert!(remuda(&cluster, &["gateway"]).await.unwrap_err().contains("run `remuda migrate`"));
    cluster.finish().await;
}
