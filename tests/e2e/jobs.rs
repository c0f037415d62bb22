use remuda_client::Items;
use remuda_harness::{Values, soon};

use super::*;

pub fn in_background(command: &str) -> Value {
    call("bash", json!({"command": command, "run_in_background": true}))
}

pub async fn job(state: &mut Values, index: usize, status: &str) -> Value {
    state.until("session/jobs", |frame| frame["jobs"][index]["status"] == status).await["jobs"][index].clone()
}

/// Reads until the output holds `end`, or else until the stream ends. Returns the output and the last item.
async fn output(items: &mut Items<Value>, end: Option<&str>) -> (String, Value) {
    let (mut all, mut last) = (String::new(), Value::Null);
    while !end.is_some_and(|end| all.contains(end))
        && let Some(item) = soon("output", items.next()).await.unwrap()
    {
        all += item["chunks"][0]["text"].as_str().unwrap_or_default();
        last = item;
    }
    (all, last)
}

#[tokio::test]
async fn a_commands_output_streams_in_the_foreground_and_the_background() {
    let (cluster, session) = started(plan()).await;
    let (mut tab, mut state) = (session.follow().await, session.state().await);
    // The character is split between two writes.
    let command = r"printf 'first \xe9\xa9'; until rm go 2>/dev/null; do sleep 0.05; done; printf '\xac last'; exit 4";
    for start in [bash(command), in_background(command)] {
        session.play(json!([[start]])).await;
        let follow = json!({"sessionId": session.id, "jobId": job(&mut state, 0, "running").await["id"]});
        let mut items = session.user.open("job/follow", follow.clone()).await;
        assert_eq!(output(&mut items, Some("first")).await.0, "first ");
        session.put("go", "").await;
        let (rest, last) = output(&mut items, None).await;
        assert_eq!(
            (rest.as_str(), &last["job"]["status"], &last["job"]["detail"]),
            ("马 last", &json!("completed"), &json!("exit code: 4"))
        );
        assert_eq!(output(&mut session.user.open("job/follow", follow).await, None).await.0, "first 马 last");
        tab.turn_end(1).await;
        state.until("session/jobs", |frame| frame["jobs"][0]["status"] != "running").await;
    }
    tab.until(|tab| tab.data("user/message").iter().any(|message| message["source"]["kind"] == "tool-jobs")).await;
    cluster.finish().await;
}

#[tokio::test]
async fn the_agent_hears_when_a_job_ends_and_either_side_can_kill_one() {
    let (cluster, session) = started(plan()).await;
    let (mut tab, mut state, sleeper) = (session.follow().await, session.state().await, sandbox::marker());
    let sleeping = in_background(&format!("echo up; sleep {sleeper}"));
    session.tools(&[sleeping.clone(), sleeping]).await;
    let ids = [job(&mut state, 0, "running").await["id"].clone(), job(&mut state, 1, "running").await["id"].clone()];
    assert_eq!(session.tool("job_list", json!({})).await.matches("[running]").count(), 2);
    output(&mut session.user.open("job/follow", json!({"sessionId": session.id, "jobId": ids[0]})).await, Some("up"))
        .await;

    let read = call("job_output", json!({"job_id": ids[0], "wait": true}));
    let results = session.tools(&[call("job_kill", json!({"job_id": ids[0]})), read.clone(), read]).await;
    assert!(
        text(&results[1]).starts_with("up\n\nbash-")
            && text(&results[2]).starts_with("\nbash-")
            && text(&results[2]).contains("[killed")
    );
    session.call("job/kill", json!({"jobId": ids[1]})).await;
    job(&mut state, 1, "killed").await;
    assert!(!sandbox::runs(&sleeper));
    // The idle agent is woken, and only for the job that it did not stop itself.
    tab.turn_end(4).await;
    let notices: Vec<_> =
        tab.texts("user/message").into_iter().filter(|text| text.starts_with("<tool-jobs>")).collect();
    assert!(notices.len() == 1 && notices[0].contains(ids[1].as_str().unwrap()), "{notices:?}");
    assert_eq!(
        session.try_call("job/kill", json!({"jobId": "none"})).await.unwrap_err()["code"],
        "session/resource-not-found"
    );
    cluster.finish().await;
}
