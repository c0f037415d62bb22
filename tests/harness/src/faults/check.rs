//! The promises, checked on plain JSON with none of the product's code.

use std::collections::{BTreeMap, HashMap, HashSet};

use remuda_scripted_model::Received;
use serde_json::{Value, json};

use super::{Findings, workload::Seen};
use crate::{Cluster, log_rules, text};

/// What the tools' witness and the model saw.
pub struct Outside {
    starts: HashMap<String, usize>,
    prompts: HashSet<String>,
}

impl Outside {
    pub fn new(witnessed: Vec<String>, requests: Vec<Received>) -> Self {
        let mut starts = HashMap::new();
        witnessed.into_iter().for_each(|path| *starts.entry(path[1..].to_owned()).or_default() += 1);
        Self { starts, prompts: requests.into_iter().map(|request| request.prompt).collect() }
    }
}

fn of<'a>(log: &'a [Value], kind: &'a str) -> impl DoubleEndedIterator<Item = &'a Value> + Clone {
    log.iter().filter(move |event| event["type"] == kind).map(|event| &event["data"])
}

/// The last frames must be what the log adds up to.
pub fn states_end_right(log: &[Value], states: &BTreeMap<String, Value>) -> Result<(), String> {
    let tokens: u64 = of(log, "assistant/message").filter_map(|reply| reply["usage"]["outputTokens"].as_u64()).sum();
    for (key, pointer, expected) in [
        ("session/queue", "/items", json!([])),
        ("session/pending", "/approvals", json!([])),
        ("session/jobs", "/jobs", json!([])),
        ("title", "/value", json!(of(log, "session/title").next_back().map(|title| &title["title"]))),
        ("tokenUsage", "/value/outputTokens", json!(tokens)),
    ] {
        let shown = states.get(&json!(key).to_string()).and_then(|frame| frame.pointer(pointer));
        if shown != Some(&expected) {
            return Err(format!("{key} ends as {shown:?}, not {expected}"));
        }
    }
    Ok(())
}

/// One command, by what its session's log says of it.
struct Command {
    id: String,
    started: usize,
    succeeded: bool,
    refused: bool,
}

fn commands(log: &[Value]) -> Vec<Command> {
    let calls =
        log.iter().enumerate().filter(|(_, event)| event["type"] == "tool/call" && event["data"]["name"] == "bash");
    let command = |(at, event): (usize, &Value)| {
        let step = &log[at..at + log[at..].iter().take_while(|event| event["type"] != "step/end").count()];
        Some(Command {
            id: event["data"]["arguments"].as_str()?.split_once("id=")?.1.split_once(';')?.0.to_owned(),
            started: of(step, "tool/started").count(),
            succeeded: of(step, "tool/result").any(|result| result["meta"]["exitCode"] == 0),
            refused: of(step, "approval/asked").count() > 0
                && !of(step, "approval/decided").any(|decided| decided["outcome"] == "allowed-once"),
        })
    };
    calls.filter_map(command).collect()
}

pub async fn session(cluster: &Cluster, seen: Seen, outside: &Outside, findings: &mut Findings) {
    let log = cluster.log(&seen.session).await;
    let mut family = vec![log.clone()];
    for child in of(&log, "subagent/catalog") {
        family.push(cluster.log(child["childId"].as_str().unwrap()).await);
    }
    let mut broken = seen.problems.clone();
    let mut require = |holds: bool, promise: &dyn Fn() -> String| broken.extend((!holds).then(promise));

    let header = json!({"version": 4, "id": seen.session, "createdAt": 0, "isSeeded": false, "delegationDepth": 0});
    for log in &family {
        let verdict = log_rules::check(&header, log);
        require(verdict.is_ok(), &|| format!("the log breaks a rule: {verdict:?}"));
        require(of(log, "turn/start").count() == of(log, "turn/end").count(), &|| "a turn is still open".to_owned());
        for reason in of(log, "turn/end").map(|end| &end["reason"]) {
            require(reason["kind"] != "error" || reason["error"]["code"] == "RECOVERY_LIMIT", &|| {
                format!("a turn failed: {reason}")
            });
        }
    }
    for id in &seen.acknowledged {
        let times = of(&log, "user/message").filter(|message| message["source"]["rpcId"] == *id).count();
        require(times == 1, &|| format!("the acknowledged prompt {id} is in the log {times} times"));
    }
    let committed: HashSet<_> = family.iter().flat_map(|log| of(log, "user/message")).map(text).collect();
    for prompt in outside.prompts.iter().filter(|prompt| prompt.contains(&seen.session)) {
        require(committed.contains(prompt), &|| format!("the model saw a prompt that the log lacks: {prompt}"));
    }
    for (events, states) in &seen.tabs {
        require(log.starts_with(events), &|| "a tab saw what the log does not hold".to_owned());
        require(log.len() == events.len(), &|| format!("a tab ended with {} of {} events", events.len(), log.len()));
        let verdict = states_end_right(&log, states);
        require(verdict.is_ok(), &|| format!("{verdict:?}"));
    }
    for asked in of(&log, "approval/asked") {
        let logged: Vec<_> = of(&log, "approval/decided")
            .filter(|decided| decided["id"] == asked["id"])
            .map(|decided| &decided["outcome"])
            .collect();
        let won: Vec<_> =
            seen.decisions.iter().filter(|(id, _)| *id == asked["id"]).map(|(_, outcome)| *outcome).collect();
        require(logged.len() == 1 && won.len() <= 1 && won.iter().all(|outcome| logged[0] == outcome), &|| {
            format!("{} was decided as {logged:?} and won as {won:?}", asked["id"])
        });
    }

    let (commands, ledger): (Vec<_>, Vec<_>) =
        (family.iter().flat_map(|log| commands(log)).collect(), seen.ledger.lines().collect());
    for Command { id, started, succeeded, refused } in &commands {
        let (witnessed, written) =
            (outside.starts.get(id).copied().unwrap_or(0), ledger.iter().filter(|line| *line == id).count());
        require(*started <= usize::from(!refused) && witnessed <= *started, &|| {
            format!("{id} is logged as started {started} times, and was seen {witnessed} times")
        });
        require((usize::from(*succeeded)..=*started).contains(&written), &|| {
            format!("{id} is in the file {written} times, and its success is {succeeded}")
        });
    }
    let known = |id: &str| commands.iter().any(|command| command.id == id);
    for id in ledger
        .iter()
        .copied()
        .chain(outside.starts.keys().map(String::as_str).filter(|id| id.starts_with(&seen.session)))
    {
        require(known(id), &|| format!("{id} ran, and the log has no such call"));
    }

    findings.violations.extend(broken.into_iter().map(|promise| format!("session {}: {promise}", seen.session)));
    let all = |kind| family.iter().flat_map(move |log| of(log, kind));
    for (what, count) in [
        ("work: prompts", seen.acknowledged.len()),
        ("work: commands", commands.len()),
        ("work: approvals", all("approval/decided").count()),
        ("work: takeovers in mid-step", all("turn/recovered").count()),
        (
            "work: unknown outcomes",
            all("tool/result").filter(|result| result["error"]["code"] == "TOOL_OUTCOME_UNKNOWN").count(),
        ),
        ("work: turns given up", all("turn/end").filter(|end| end["reason"]["kind"] == "error").count()),
    ] {
        *findings.counts.entry(what).or_default() += count;
    }
}
