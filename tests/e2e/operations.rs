use super::*;

#[tokio::test]
async fn the_doctor_passes_a_sound_node_and_says_how_to_mend_each_part() {
    let cluster = plan().nodes(0, 0).start().await;
    let report = remuda(&cluster, &["doctor"]).await.unwrap();
    let parts: Vec<_> = report.lines().map(|line| line.split(':').next().unwrap()).collect();
    assert_eq!(parts, ["ok    Postgres", "ok    Redis", "ok    blob store", "ok    model scripted", "ok    sandbox"]);

    let (closed, file) = (remuda_local_stores::free_port().unwrap(), cluster.dir.path().join("a-file"));
    std::fs::write(&file, "").unwrap();
    let broken = [
        format!("--database-url={}", cluster.postgres.0.url().replace("for-tests", "hunter2")),
        format!("--redis-url=redis://:hunter2@127.0.0.1:{closed}"),
        format!("--blob-url=file://{}", file.display()),
        format!("--model-url={}/wrong", cluster.model.url()),
    ];
    let mut command = tokio::process::Command::new(BINARY);
    let output =
        command.env_clear().env("PATH", "/nowhere").args(["doctor", "--model=m"]).args(broken).output().await.unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    let lines: Vec<_> = report.lines().collect();
    assert!(!output.status.success() && !report.contains("hunter2") && lines.len() == 10, "{report}");
    for (pair, advice) in
        lines.chunks(2).zip(["REMUDA_DATABASE_URL", "REMUDA_REDIS_URL", "bucket", "REMUDA_MODEL_URL", "bubblewrap"])
    {
        assert!(pair[0].starts_with("FAIL") && pair[1].contains(advice), "{report}");
    }
    cluster.finish().await;
}

#[tokio::test]
async fn an_operator_sees_where_sessions_run_and_drains_a_node_under_a_turn() {
    let (mut cluster, session) = started(plan().nodes(2, 1)).await;
    let mut tab = session.follow().await;
    session.play(json!([[{"say": "before "}, {"gate": "gate"}, bash("true")]])).await;
    tab.until(|tab| tab.live == "before ").await;
    remuda(&cluster, &["admin", "operator", "--user", "Ann@acme.example"]).await.unwrap();
    let placed = session.user.call("operator/sessions", json!({})).await["items"][0].take();
    assert_eq!(
        [&placed["sessionId"], &placed["person"], &placed["running"]],
        [&json!(session.id), &json!("ann@acme.example"), &json!(true)]
    );
    let (node, owner) = (placed["node"].as_str().unwrap(), cluster.owner(&session).await.unwrap());
    assert!(remuda(&cluster, &["admin", "sessions", "--node", node]).await.unwrap().contains(&session.id));

    assert!(remuda(&cluster, &["admin", "drain", "--node", "nowhere"]).await.unwrap_err().contains("no host node"));
    remuda(&cluster, &["admin", "drain", "--node", node]).await.unwrap();
    let nodes = remuda(&cluster, &["admin", "nodes"]).await.unwrap();
    assert!(
        nodes.lines().any(|line| line.contains(node) && line.contains("draining")) && nodes.contains("ready"),
        "{nodes}"
    );
    cluster.hosts[owner].line("draining").await;
    cluster.model.open("gate");
    assert!(cluster.hosts[owner].exit().await.success());
    assert_eq!((tab.turn_end(1).await, tab.data("turn/recovered").len()), (completed(), 0));
    assert_eq!(session.user.call("operator/nodes", json!({})).await["items"].as_array().unwrap().len(), 1);
    cluster.finish().await;
}

#[tokio::test]
async fn bash_completes_the_commands() {
    let script = format!(
        "source <({BINARY} completions bash); COMP_WORDS=(remuda admin dr); COMP_CWORD=2; _remuda remuda dr admin; echo $COMPREPLY"
    );
    assert_eq!(tokio::process::Command::new("bash").args(["-c", &script]).output().await.unwrap().stdout, b"drain\n");
}
