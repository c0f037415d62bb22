//! CPU per delivered token, with the latency that it costs. Every token's arrival and order is checked.

use std::time::Duration;

use remuda_client::Items;
use remuda_harness::Session;
use remuda_scripted_model::micros;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;

use crate::measure::{Cpu, Samples, report};

const SECONDS: u32 = 20;

/// As little of an item as the benchmark needs, since its clients share the machine with the servers.
#[derive(Deserialize)]
pub struct Item {
    frame: Option<Frame>,
}

#[derive(Deserialize)]
struct Frame {
    chunk: Option<Chunk>,
    outcome: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Chunk {
    text: Option<String>,
}

/// A tab with the three streams that the page opens.
pub struct Tab {
    log: Items<Item>,
    _others: [Items<IgnoredAny>; 2],
}

impl Tab {
    pub async fn open(session: &Session) -> Self {
        let socket = session.user.client.socket().await.unwrap();
        let mut log =
            socket.open_named("session/follow", &json!({"address": session.address(), "assistantStream": true}));
        let mut others = [
            socket.open_named("session/state", &json!({"sessionId": session.id})),
            socket.open_named("session/index", &json!({})),
        ];
        log.next().await.unwrap();
        for stream in &mut others {
            stream.next().await.unwrap();
        }
        Self { log, _others: others }
    }

    /// Reads one reply of stamped words, and returns how late each was.
    pub async fn reply(&mut self) -> Vec<Duration> {
        let mut delays = Vec::new();
        loop {
            let Some(frame) = self.log.next().await.unwrap().unwrap().frame else { continue };
            let now = micros();
            for word in frame.chunk.and_then(|chunk| chunk.text).unwrap_or_default().split_whitespace() {
                let (index, due) = word[1..].split_once('@').unwrap();
                assert_eq!(index.parse(), Ok(delays.len()), "a token was lost or doubled");
                delays.push(Duration::from_micros(now.saturating_sub(due.parse().unwrap())));
            }
            if frame.outcome.is_some() {
                return delays;
            }
        }
    }
}

pub async fn run(sessions: u32, tabs: u32, per_second: u32) {
    let mut cluster = crate::plan().start().await;
    let (mut all, mut readers) = (Vec::new(), Vec::new());
    for index in 0..sessions {
        let session = cluster.user("acme", &format!("user{index}@acme.example")).await.create(json!({})).await;
        for _ in 0..tabs {
            let mut tab = Tab::open(&session).await;
            readers.push(tokio::spawn(async move { (tab.reply().await, tab) }));
        }
        all.push(session);
    }

    let (words, before) = (per_second * SECONDS, Cpu::of(&cluster));
    // Spread over a second, so that the sessions' tokens do not arrive in step.
    let mut starts = tokio::time::interval(Duration::from_micros(1_003_000) / sessions);
    for session in all {
        starts.tick().await;
        tokio::spawn(
            async move { session.play(json!([[{"words": words, "perSecond": per_second, "stamp": true}]])).await },
        );
    }
    let replies = futures_util::future::try_join_all(readers).await.unwrap();
    let spent = Cpu::of(&cluster).since(before);

    assert!(replies.iter().all(|(delays, _)| delays.len() == words as usize), "a reply was cut short");
    report("load", format!("{sessions} sessions × {tabs} tabs, {per_second} tokens/s for {SECONDS} s"));
    report("CPU per delivered token", spent.per(sessions * tabs * words));
    report("from the model to the tab", Samples(replies.into_iter().flat_map(|(delays, _)| delays).collect()));
    cluster.finish().await;
}
