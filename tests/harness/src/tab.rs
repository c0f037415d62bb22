//! What a tab does with its streams. Every item is checked against the protocol's promises as it arrives.

use std::collections::BTreeMap;

use remuda_client::Items;
use remuda_proto::frames::{FollowItem, StateItem};
use serde::Deserialize;
use serde_json::Value;

use crate::{PATIENCE, user::remote};

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

async fn next(items: &mut Items<Value>) -> Result<Value, Value> {
    items.next().await.map_err(remote)?.ok_or(Value::Null)
}

/// A follower of `session/follow`.
pub struct Tab {
    items: Items<Value>,
    pub snapshot: Value,
    pub events: Vec<Value>,
    /// Of the events that came after the snapshot.
    pub views: Vec<Value>,
    /// The text of the open attempt, baseline included.
    pub live: String,
    /// How each attempt ended, with the text that this tab had seen of it.
    pub ended: Vec<(Value, String)>,
    cursor: i64,
    revision: u64,
    attempt: Option<(Value, u64)>,
}

impl Tab {
    pub async fn open(mut items: Items<Value>) -> Result<Self, Value> {
        let snapshot = crate::soon("a snapshot", next(&mut items)).await?;
        assert!(matches!(FollowItem::deserialize(&snapshot).unwrap(), FollowItem::Snapshot(_)));
        let events: Vec<_> = list(&snapshot["records"]).iter().map(|record| record["event"].clone()).collect();
        let cursor = snapshot["cursor"].as_i64().unwrap();
        assert!(
            events.iter().rev().zip((0..=cursor).rev()).all(|(event, seq)| event["seq"] == seq),
            "a gap in {snapshot}"
        );
        let active = &snapshot["assistantStream"]["activeAttempt"];
        let runs = list(&active["stream"]).iter().filter(|run| run["type"] == "text-chunks");
        Ok(Self {
            live: runs.flat_map(|run| list(&run["texts"])).map(|text| text.as_str().unwrap()).collect(),
            attempt: active["nextIndex"].as_u64().map(|index| (active["attemptId"].clone(), index)),
            revision: snapshot["assistantStream"]["revision"].as_u64().unwrap(),
            ended: Vec::new(),
            views: Vec::new(),
            items,
            snapshot,
            events,
            cursor,
        })
    }

    /// Takes in one item. The error is the stream's.
    pub async fn read(&mut self) -> Result<(), Value> {
        let item = next(&mut self.items).await?;
        FollowItem::deserialize(&item).unwrap();
        if item["type"] == "event" {
            self.cursor += 1;
            assert_eq!(item["event"]["seq"], self.cursor);
            self.events.push(item["event"].clone());
            self.views.extend(item.get("view").cloned());
            return Ok(());
        }
        let frame = &item["frame"];
        self.revision += 1;
        assert_eq!(frame["revision"], self.revision);
        if frame["type"] == "start" {
            assert_eq!(self.attempt.replace((frame["attemptId"].clone(), 0)), None, "two attempts are open");
            return Ok(());
        }
        let (id, index) = self.attempt.take().expect("a frame outside an attempt");
        assert_eq!((&frame["attemptId"], &frame["index"]), (&id, &index.into()));
        if frame["type"] == "end" {
            assert!(frame["outcome"]["kind"] == "abandoned" || frame["outcome"]["seq"] == self.cursor);
            self.ended.push((frame["outcome"].clone(), std::mem::take(&mut self.live)));
        } else {
            self.attempt = Some((id, index + 1));
            if frame["chunk"]["type"] == "text-delta" {
                self.live += frame["chunk"]["text"].as_str().unwrap();
            }
        }
        Ok(())
    }

    pub async fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let reading = async {
            while !done(self) {
                self.read().await.expect("the stream ended");
            }
        };
        if tokio::time::timeout(PATIENCE, reading).await.is_err() {
            let last = &self.events[self.events.len().saturating_sub(4)..];
            panic!("timed out with live text {:?}, after {:?}, last {last:#?}", self.live, self.types());
        }
    }

    /// Waits until the session has this many events of a type, and returns the `data` of the last of them.
    pub async fn nth(&mut self, count: usize, kind: &str) -> Value {
        self.until(|tab| tab.data(kind).len() >= count).await;
        self.data(kind)[count - 1].clone()
    }

    /// Waits for the end of a turn, and returns its reason.
    pub async fn turn_end(&mut self, turn: u64) -> Value {
        let find =
            |tab: &Self| tab.data("turn/end").iter().find(|end| end["turn"] == turn).map(|end| end["reason"].clone());
        self.until(|tab| find(tab).is_some()).await;
        find(self).unwrap()
    }

    pub fn types(&self) -> Vec<&str> {
        self.events.iter().map(|event| event["type"].as_str().unwrap()).collect()
    }

    pub fn data(&self, kind: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event["type"] == kind).map(|event| &event["data"]).collect()
    }

    /// The text of each message in events of this type.
    pub fn texts(&self, kind: &str) -> Vec<String> {
        self.data(kind).into_iter().map(text).collect()
    }

    /// The `data` of each tool result, in the order of the calls.
    pub fn results(&self) -> Vec<Value> {
        let mut results: Vec<_> = self.events.iter().filter(|event| event["type"] == "tool/result").collect();
        results.sort_by_key(|result| result["sourceEventSeqs"][0].as_i64());
        results.into_iter().map(|result| result["data"].clone()).collect()
    }
}

/// The text of a message, or of the message in an event's `data`.
pub fn text(data: &Value) -> String {
    let blocks = list(&data.get("message").unwrap_or(data)["content"]).iter();
    blocks.filter(|block| block["type"] == "text").map(|block| block["text"].as_str().unwrap()).collect()
}

/// A watcher of `session/state`.
pub struct Values {
    items: Items<Value>,
    /// The newest frame of each type, and of each projection by its key.
    pub latest: BTreeMap<String, Value>,
}

impl Values {
    pub async fn open(mut items: Items<Value>) -> Self {
        let first = crate::soon("a subscription", next(&mut items)).await.unwrap();
        assert_eq!(first["type"], "session/subscribed");
        let mut values = Self { items, latest: [("session/subscribed".to_owned(), first)].into() };
        values.until("session/presence", |_| true).await;
        values
    }

    pub async fn read(&mut self) -> Result<(), Value> {
        let frame = next(&mut self.items).await?;
        StateItem::deserialize(&frame).unwrap();
        let key = frame.get("key").unwrap_or(&frame["type"]).as_str().unwrap().to_owned();
        let seq = frame["seq"].as_i64();
        if let Some(older) = self.latest.insert(key, frame).filter(|_| seq.is_some()) {
            assert!(older["seq"].as_i64() < seq, "a snapshot went back from {older}");
        }
        Ok(())
    }

    pub async fn until(&mut self, key: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let reading = async {
            while !self.latest.get(key).is_some_and(&holds) {
                self.read().await.expect("the stream ended");
            }
        };
        let waited = tokio::time::timeout(PATIENCE, reading).await;
        assert!(waited.is_ok(), "timed out with {key} at {:?}", self.latest.get(key));
        self.latest[key].clone()
    }

    /// Waits until the queue holds exactly these texts.
    pub async fn queue(&mut self, texts: &[&str]) -> Value {
        let holds =
            |frame: &Value| list(&frame["items"]).iter().map(|item| &item["message"]["content"][0]["text"]).eq(texts);
        self.until("session/queue", holds).await
    }
}
