//! What one person does with one session: prompts, decisions from two tabs at once, and watching.

use std::{
    collections::BTreeMap,
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::task::{JoinHandle, JoinSet};

use crate::{Cluster, Session, Tab, script, user::remote};

const PAUSE: Duration = Duration::from_millis(100);
/// Prompts that may be unanswered at once.
const AHEAD: usize = 2;

/// What the person's clients saw.
#[derive(Default)]
pub struct Seen {
    pub session: String,
    /// The `requestId` of each acknowledged prompt.
    pub acknowledged: Vec<String>,
    /// Each decision that was answered with ok.
    pub decisions: Vec<(Value, &'static str)>,
    /// For each tab, its events, and the newest frame of each state.
    pub tabs: [(Vec<Value>, BTreeMap<String, Value>); 2],
    pub problems: Vec<String>,
    pub ledger: String,
}

#[derive(Clone)]
struct Client {
    /// The session at each gateway.
    sessions: Arc<Vec<Session>>,
    seen: Arc<Mutex<Seen>>,
}

pub struct Person {
    client: Client,
    stopping: Arc<AtomicBool>,
    prompting: JoinHandle<()>,
    tabs: JoinSet<()>,
}

impl Client {
    /// Repeats a call under one id, at one gateway after the other, until the server has answered it.
    async fn call(&self, first: usize, method: &str, mut args: Value) -> Result<Value, Value> {
        let id = uuid::Uuid::new_v4().to_string();
        args["sessionId"] = self.sessions[0].id.as_str().into();
        for session in self.sessions.iter().cycle().skip(first) {
            let answer = tokio::time::timeout(
                Duration::from_secs(3),
                session.user.client.call_once(&id, method, "request", &args),
            )
            .await;
            match answer.map(|answer| answer.map_err(remote)) {
                Ok(Err(error)) if error["code"] != "transport" && error["code"] != "gateway/unavailable" => {
                    return Err(error);
                }
                Ok(Ok(value)) => return Ok(value),
                _ => tokio::time::sleep(PAUSE).await,
            }
        }
        unreachable!("the gateways are tried for ever")
    }

    async fn open(&self, gateway: usize, endpoint: &str, args: Value) -> Option<remuda_client::Items<Value>> {
        tokio::time::sleep(PAUSE).await;
        Some(self.sessions[gateway].user.client.socket().await.ok()?.open_named(endpoint, &args))
    }

    /// `Tab` panics on a gap or a repeat, which the runner counts as a violation.
    async fn follow(self, tab: usize) {
        loop {
            let known = self.seen.lock().tabs[tab].0.len() as i64;
            let args = json!({"address": self.sessions[0].address(), "assistantStream": true, "afterSeq": known - 1});
            let Some(items) = self.open(tab, "session/follow", args).await else { continue };
            let Ok(mut stream) = Tab::open(items).await else { continue };
            if stream.snapshot["resumed"] != true {
                return self
                    .seen
                    .lock()
                    .problems
                    .push(format!("a tab at {known} events could not resume: {}", stream.snapshot["cursor"]));
            }
            loop {
                self.seen.lock().tabs[tab].0.append(&mut stream.events);
                if stream.read().await.is_err() {
                    break;
                }
            }
        }
    }

    /// Both tabs answer every approval, one for and one against now and then.
    async fn watch(self, tab: usize) {
        let (mut answered, mut answers) = (Vec::new(), JoinSet::new());
        loop {
            let Some(mut items) = self.open(tab, "session/state", json!({"sessionId": self.sessions[0].id})).await
            else {
                continue;
            };
            while let Ok(Some(frame)) = items.next().await {
                for id in
                    frame["approvals"].as_array().into_iter().flatten().map(|approval| approval["approvalId"].clone())
                {
                    if !answered.contains(&id) {
                        answered.push(id.clone());
                        answers.spawn(self.clone().decide(
                            tab,
                            id,
                            if tab == 1 && answered.len() % 3 == 0 { "rejected" } else { "allowed-once" },
                        ));
                    }
                }
                let (key, seq, mut seen) =
                    (frame.get("key").unwrap_or(&frame["type"]).to_string(), frame["seq"].as_i64(), self.seen.lock());
                if let Some(older) = seen.tabs[tab].1.insert(key, frame).filter(|older| older["seq"].as_i64() > seq) {
                    seen.problems.push(format!("a snapshot went back from {older}"));
                }
            }
        }
    }

    async fn decide(self, tab: usize, id: Value, outcome: &'static str) {
        match self.call(tab, "session/approve", json!({"approvalId": id, "outcome": outcome})).await {
            Ok(_) => self.seen.lock().decisions.push((id, outcome)),
            Err(error) if error["code"] == "interaction/settled" => {}
            Err(error) => self.seen.lock().problems.push(format!("an approval failed: {error}")),
        }
    }

    async fn prompt(self, witness: String, mut random: fastrand::Rng, gap: Duration, stopping: Arc<AtomicBool>) {
        let session = self.sessions[0].id.clone();
        let may_delegate = loop {
            let args = json!({"address": self.sessions[0].address()});
            match self.sessions[0].user.try_call("session/page", args).await {
                Ok(page) => break page.to_string().contains("workspace-write"),
                Err(_) => tokio::time::sleep(PAUSE).await,
            }
        };
        for count in 0.. {
            loop {
                tokio::time::sleep(gap.mul_f64(0.5 + random.f64())).await;
                let claimed = self.seen.lock().tabs[0]
                    .0
                    .iter()
                    .filter(|event| event["type"] == "user/message" && event["data"]["source"]["rpcId"].is_string())
                    .count();
                match stopping.load(Ordering::Relaxed) {
                    true => return,
                    false if count < claimed + AHEAD => break,
                    false => {}
                }
            }
            let id = format!("{session}.{count}");
            // It tells the witness first, so that a start is seen even if the command is killed right after.
            let command = format!("id={id}; curl -s --noproxy '' http://{witness}/$id; echo $id >>ledger; sleep 0.2");
            let (tool, words) =
                (json!({"call": "bash", "args": {"command": command}}), json!({"words": 30, "perSecond": 50}));
            let steps = match random.u32(..10) {
                0..5 => json!([[{"say": id}, words]]),
                5 if may_delegate => {
                    json!([[{"call": "subagent", "args": {"description": id, "prompt": script(json!([[tool], [words]]))}}]])
                }
                _ => json!([[tool], [words]]),
            };
            let (gateway, content) = (random.usize(..2), json!([{"type": "text", "text": script(steps)}]));
            if random.u32(..25) == 0 {
                self.call(gateway, "session/cancel", json!({})).await.unwrap();
            }
            let mode = if random.u32(..8) == 0 { "steer" } else { "queue" };
            self.call(gateway, "session/prompt", json!({"requestId": id, "mode": mode, "content": content}))
                .await
                .unwrap();
            self.seen.lock().acknowledged.push(id);
        }
    }

    /// Whether nothing is left to do and both tabs know it.
    async fn is_finished(&self, cluster: &Cluster) -> bool {
        let query = "SELECT max(next_seq) FILTER (WHERE id = root_id), bool_or(needs_work OR running) FROM sessions WHERE root_id = $1::uuid";
        let (length, busy): (i64, bool) =
            sqlx::query_as(query).bind(&self.sessions[0].id).fetch_one(&cluster.sql).await.unwrap();
        let current = |(events, states): &(Vec<Value>, BTreeMap<String, Value>)| {
            events.len() as i64 == length && super::check::states_end_right(events, states).is_ok()
        };
        !busy && self.seen.lock().tabs.iter().all(current)
    }
}

impl Person {
    pub fn start(session: Session, gateways: Vec<SocketAddr>, witness: String, seed: u64, gap: Duration) -> Self {
        let seen = Arc::new(Mutex::new(Seen { session: session.id.clone(), ..Seen::default() }));
        let client =
            Client { sessions: Arc::new(gateways.into_iter().map(|gateway| session.via(gateway)).collect()), seen };
        let (mut tabs, stopping) = (JoinSet::new(), Arc::<AtomicBool>::default());
        for tab in 0..2 {
            tabs.spawn(client.clone().follow(tab));
            tabs.spawn(client.clone().watch(tab));
        }
        let prompting =
            tokio::spawn(client.clone().prompt(witness, fastrand::Rng::with_seed(seed), gap, stopping.clone()));
        Self { client, stopping, prompting, tabs }
    }

    pub async fn finish(mut self, cluster: &Cluster, patience: Duration) -> Seen {
        self.stopping.store(true, Ordering::Relaxed);
        let mut problems = Vec::new();
        let wait = async {
            problems.extend((&mut self.prompting).await.err().map(|panic| format!("a call failed: {panic}")));
            while self.tabs.len() == 4 && !self.client.is_finished(cluster).await {
                problems.extend(
                    self.tabs
                        .try_join_next()
                        .and_then(Result::err)
                        .map(|panic| format!("a tab's stream broke the protocol: {panic}")),
                );
                tokio::time::sleep(5 * PAUSE).await;
            }
            self.client.call(0, "workspace/read", json!({"path": "ledger"})).await
        };
        let ledger = tokio::time::timeout(patience, wait).await;
        problems.extend(ledger.is_err().then(|| "its work did not finish after healing".to_owned()));
        self.prompting.abort();
        self.tabs.shutdown().await;
        let mut seen = std::mem::take(&mut *self.client.seen.lock());
        seen.ledger = ledger
            .ok()
            .and_then(Result::ok)
            .and_then(|file| file["text"].as_str().map(str::to_owned))
            .unwrap_or_default();
        seen.problems.extend(problems);
        seen
    }
}
