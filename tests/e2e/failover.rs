use remuda_harness::{Flow, Proxy, Signal, eventually, faults};

use super::*;

/// The owner dies, and a node with an empty disk takes its place.
pub async fn replace_owner(cluster: &mut Cluster, session: &Session) {
    let owner = cluster.owner(session).await.unwrap();
    cluster.hosts[owner].stop(Signal::KILL).await;
    cluster.add_host(&[]).await;
}

#[tokio::test]
async fn a_tab_keeps_its_stream_when_the_owner_is_killed_in_mid_reply() {
    let (mut cluster, session) = started(plan().nodes(2, 1)).await;
    let (mut tab, mut state) = (session.follow().await, session.state().await);
    session.prompt(&held_at("go")).await;
    session.prompt(&saying("queued")).await;
    tab.until(|tab| tab.live == "before ").await;
    let owner = cluster.owner(&session).await.unwrap();
    cluster.hosts[owner].stop(Signal::KILL).await;
    tab.until(|tab| tab.ended.len() == 1 && tab.live == "before ").await;
    assert_eq!(tab.ended[0].0, json!({"kind": "abandoned"}));
    cluster.model.open("go");
    assert_eq!(tab.turn_end(2).await, completed());
    assert_eq!(tab.texts("assistant/message"), ["before after", "queued"]);
    assert_eq!(tab.events, cluster.log(&session.id).await);
    state.queue(&[]).await;
    cluster.finish().await;
}

#[tokio::test]
async fn an_owner_frozen_during_a_tool_appends_nothing_when_it_thaws() {
    let (mut cluster, session) = started(plan().nodes(2, 1)).await;
    let (mut tab, sleeper) = (session.follow().await, sandbox::marker());
    session
        .play(json!([
            [write("kept", "x")],
            [bash(&format!("touch unsaved; sleep {sleeper} & {}; echo late", drain::UNTIL_GO))],
            [bash("ls")]
        ]))
        .await;
    eventually("the command", async || sandbox::runs(&sleeper).then_some(())).await;
    let owner = cluster.owner(&session).await.unwrap();
    cluster.hosts[owner].signal(Signal::STOP);
    drain::go(&cluster, owner, &session);
    assert_eq!(tab.turn_end(1).await, completed());
    assert_eq!(tab.results().iter().map(code).collect::<Vec<_>>(), ["ok", "TOOL_OUTCOME_UNKNOWN", "ok"]);
    assert_eq!(text(&tab.results()[2]), "kept\n");

    cluster.allow(&["gave this node up", "heartbeats fail", "Redis"]);
    cluster.hosts[owner].signal(Signal::CONT);
    cluster.hosts[owner].line("gave this node up").await;
    assert_eq!(tab.events, cluster.log(&session.id).await);
    // It serves again, under a new id, and its old copy of the files is put right.
    cluster.hosts[1 - owner].stop(Signal::KILL).await;
    assert_eq!(session.bash("ls").await, "kept\n");
    cluster.finish().await;
}

#[tokio::test]
async fn a_turn_goes_on_from_after_each_single_append() {
    let (mut cluster, session) = started(plan().set("REMUDA_MODEL_API", "anthropic")).await;
    let mut state = session.state().await;
    session.call("session/setPermission", json!({"permission": "ask"})).await;
    let reads = call("glob", json!({"pattern": "*"}));
    session.play(json!([[{"think": "Hm."}, reads, reads, bash("true")], [{"say": "End."}]])).await;
    decide(&session, &mut state, "allowed-once").await;
    session.follow().await.turn_end(1).await;

    // Each copy is the log as an owner left it that died right after one of its commits.
    let commits = "SELECT max(seq) FROM events GROUP BY xmin::text HAVING max(seq) > 4";
    let cuts: Vec<i64> = sqlx::query_scalar(commits).fetch_all(&cluster.sql).await.unwrap();
    assert!(cuts.len() >= 7, "{cuts:?}");
    let (member, source) = (
        cluster.store.enrol("acme", "ann@acme.example", None).await.unwrap(),
        remuda_proto::SessionId(session.id.parse().unwrap()),
    );
    cluster.hosts[0].stop(Signal::KILL).await;
    let mut copies = Vec::new();
    for cut in cuts {
        let copy = cluster
            .store
            .create_session(member, remuda_proto::CallKey::new(member.user, "copy", &cut.to_string()), None)
            .await
            .unwrap();
        cluster.store.seed(copy, source, remuda_proto::Seq(cut), None).await.unwrap();
        copies.push(session.user.session(&copy.to_string()));
    }
    cluster.add_host(&[]).await;
    for copy in copies {
        let mut tab = copy.follow().await;
        let id = tab.nth(1, "approval/asked").await["id"].clone();
        let _ = copy.try_call("session/approve", json!({"approvalId": id, "outcome": "allowed-once"})).await;
        assert_eq!((tab.turn_end(1).await, tab.results().len()), (completed(), 3));
        assert_eq!(tab.data("tool/started").len(), 3);
    }
    cluster.finish().await;
}

#[tokio::test]
async fn a_commit_whose_answer_is_lost_doubles_nothing() {
    let mut cluster = plan().nodes(0, 1).start().await;
    let (link, flag) = cluster.database_link().await;
    cluster.add_host(&[&flag]).await;
    cluster.allow(&["wait for Postgres", "heartbeats fail"]);
    let session = cluster.ann().await.create(json!({})).await;
    let mut tab = session.follow().await;
    session.play(json!([[{"say": "before "}, {"gate": "go"}, bash("echo ran >>count")]])).await;
    tab.until(|tab| tab.live == "before ").await;
    link.set(Flow::Open, Flow::Cut);
    cluster.model.open("go");
    eventually("the unanswered commit", async || {
        cluster.log(&session.id).await.into_iter().find(|event| event["type"] == "tool/call")
    })
    .await;
    link.heal();
    tab.turn_end(1).await;
    assert_eq!((tab.events.clone(), tab.data("turn/recovered").len()), (cluster.log(&session.id).await, 0));
    assert_eq!((session.get("count").await, cluster.model.received().len()), (b"ran\n".into(), 2));
    cluster.finish().await;
}

#[tokio::test]
async fn a_tool_that_runs_for_several_leases_runs_once() {
    let (cluster, session) = started(plan().nodes(2, 1)).await;
    assert_eq!(session.bash("echo ran >>count; sleep 13; cat count").await, "ran\n");
    cluster.finish().await;
}

#[tokio::test]
async fn with_no_tab_open_and_every_host_replaced_the_work_goes_on() {
    let (mut cluster, session) = started(plan().nodes(2, 1)).await;
    let (old, sleeper) = (session.user.create(json!({})).await, sandbox::marker());
    old.bash("echo old >file").await;
    let child = subagents::subagent(script(json!([[write("by-child", "x")], [{"gate": "go"}, {"say": "reported"}]])));
    session.play(json!([[jobs::in_background(&format!("sleep {sleeper}")), child]])).await;
    eventually("the child's second step", async || {
        cluster.model.received().into_iter().find(|request| request.step == 1 && request.prompt.contains("reported"))
    })
    .await;
    for host in &mut cluster.hosts {
        host.stop(Signal::KILL).await;
    }
    eventually("the job to die with its node", async || (!sandbox::runs(&sleeper)).then_some(())).await;
    cluster.model.open("go");
    cluster.add_host(&[]).await;
    let idle = async || {
        (!session.user.call("session/list", json!({})).await.to_string().contains(r#""running":true"#)).then_some(())
    };
    eventually("every turn to end", idle).await;

    let tab = session.follow().await;
    assert_eq!((text(&tab.results()[1]), tab.data("subagent/catalog").len()), ("reported".to_owned(), 1));
    assert_eq!(tab.data("job/settled")[0]["status"], "failed");
    assert!(tab.texts("user/message").iter().any(|notice| notice.contains("lost when its host node stopped")));
    assert_eq!((session.get("by-child").await, old.get("file").await), (b"x".into(), b"old\n".into()));
    cluster.finish().await;
}

#[tokio::test]
async fn an_approval_and_a_question_outlive_their_owner_and_one_tab_wins() {
    let mut cluster = plan().nodes(1, 2).start().await;
    let session = cluster.ann().await.create(json!({"permission": "ask"})).await;
    let (elsewhere, mut tab, mut state) =
        (session.via(cluster.address(1).await), session.follow().await, session.state().await);
    let question = call("ask_user_question", json!({"questions": [{"id": "q", "question": "Go on?"}]}));
    session.play(json!([[bash("echo ran"), question]])).await;
    let answer = json!({"approvalId": approval(&mut state).await["approvalId"], "outcome": "allowed-once"});
    replace_owner(&mut cluster, &session).await;
    let (a, b) = tokio::join!(
        session.try_call("session/approve", answer.clone()),
        elsewhere.try_call("session/approve", answer)
    );
    assert_eq!(a.and(b).unwrap_err()["code"], "interaction/settled");

    let id =
        state.until("session/pending", |frame| frame["questions"][0].is_object()).await["questions"][0]["questionId"]
            .clone();
    replace_owner(&mut cluster, &session).await;
    elsewhere.call("session/answer", json!({"questionId": id, "answers": [{"id": "q", "custom": "Yes"}]})).await;
    assert_eq!(tab.turn_end(1).await, completed());
    assert_eq!((text(&tab.results()[0]), tab.data("turn/recovered").len()), ("ran\n".to_owned(), 0));
    cluster.finish().await;
}

#[tokio::test]
async fn a_turn_that_outlives_three_owners_without_progress_ends_with_an_error() {
    let (mut cluster, session) = started(plan()).await;
    let mut tab = session.follow().await;
    session.prompt(&held_at("never")).await;
    for attempts in 0..4 {
        tab.until(|tab| tab.ended.len() == attempts && tab.live == "before ").await;
        replace_owner(&mut cluster, &session).await;
    }
    assert_eq!(tab.turn_end(1).await["error"]["code"], "RECOVERY_LIMIT");
    cluster.finish().await;
}

#[tokio::test]
async fn an_owner_that_no_gateway_reaches_keeps_working_and_tabs_catch_up() {
    let mut cluster = plan().nodes(0, 1).start().await;
    let link = Proxy::unaimed().await;
    let port = remuda_local_stores::free_port().unwrap();
    link.aim(([127, 0, 0, 1], port).into());
    cluster.add_host(&[&format!("--listen=127.0.0.1:{port}"), &format!("--advertise={}", link.address)]).await;
    let session = cluster.ann().await.create(json!({})).await;
    let mut tab = session.follow().await;
    session
        .play(json!([[{"say": "before "}, {"gate": "cut"}, {"say": "during "}, {"gate": "healed"}, {"say": "after"}]]))
        .await;
    tab.until(|tab| tab.live == "before ").await;
    link.set(Flow::Cut, Flow::Cut);
    cluster.model.open("cut");
    let refused = session.user.call_as("r", "session/rename", json!({"sessionId": session.id, "title": "T"})).await;
    assert_eq!(refused.unwrap_err()["code"], "gateway/unavailable");
    link.heal();
    tab.until(|tab| tab.live == "before during ").await;
    cluster.model.open("healed");
    tab.turn_end(1).await;
    assert_eq!((tab.ended.len(), tab.ended[0].1.as_str()), (1, "before during after"));
    cluster.finish().await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_short_run_of_random_faults_breaks_no_promise() {
    let (fault_gap, prompt_gap) = (std::time::Duration::from_millis(800), std::time::Duration::from_secs(6));
    let findings = faults::run(plan(), &faults::Trial { seed: 1, faults: 30, fault_gap, prompt_gap }).await;
    assert!(findings.violations.is_empty() && findings.counts["work: prompts"] >= faults::SESSIONS, "{findings:#?}");
}
