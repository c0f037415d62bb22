//! What dsh 0.2.1 demands of a log. It reads plain JSON and shares no code with the folds that it checks.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

/// The types that dsh knows, of those that Remuda may write. Any other must be ignorable.
const KNOWN: &str = "permission/preset sandbox/mode approval/policy agent/inbox/spliced turn/start turn/end step/start \
    step/end user/message system/message assistant/message assistant/attempt tool/call tool/result approval/asked \
    approval/decided job/registered job/settled session/title subagent/catalog subagent/descriptor session/end-seed \
    todo/write workspace/changes command/run command/done compaction/start compaction/summary compaction/end";
const EVENT_KEYS: &str = "type seq time data surfaceOp sourceEventSeqs ignorable";
const HEADER_KEYS: &str = "type version id createdAt isSeeded delegationDepth cwd parentSession origin agentPreset";

type Verdict = Result<(), &'static str>;

fn rule(holds: bool, name: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(name) }
}

fn among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

fn only_keys(object: &Value, keys: &str) -> bool {
    object.as_object().is_some_and(|fields| fields.iter().all(|(key, value)| among(keys, key) && !value.is_null()))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The last turn may still be open.
pub fn check(header: &Value, events: &[Value]) -> Result<(), String> {
    let complete =
        ["version", "id", "createdAt", "isSeeded", "delegationDepth"].iter().all(|key| header.get(key).is_some());
    rule(complete && only_keys(header, HEADER_KEYS), "the header has the keys that dsh allows")?;
    let inherits = events.iter().any(|event| event["type"] == "session/end-seed" && event["data"]["inherited"] == true);
    rule(header["isSeeded"] == false || inherits || events.is_empty(), "a seeded log ends its seed")?;
    let mut log = Log::default();
    for (seq, event) in (0..).zip(events) {
        log.take(seq, event).map_err(|broken| format!("{broken}, at {event}"))?;
    }
    Ok(())
}

#[derive(Default)]
struct Log<'a> {
    turns: u64,
    steps: u64,
    in_turn: bool,
    in_step: bool,
    surface: Vec<u64>,
    human_messages: HashSet<u64>,
    inbox: HashMap<&'a str, Vec<&'a Value>>,
    /// The step's tool-call blocks that lack a result, and whether each has its `tool/call`.
    calls: Vec<(&'a Value, bool)>,
    /// The open compaction's id, and how many of its four events have come.
    compaction: Option<(&'a Value, u8)>,
}

impl<'a> Log<'a> {
    fn take(&mut self, seq: u64, event: &'a Value) -> Verdict {
        let (kind, data) = (event["type"].as_str().unwrap_or_default(), &event["data"]);
        rule(event["seq"] == seq, "seq rises by one")?;
        rule(
            only_keys(event, EVENT_KEYS) && event["time"].is_i64() && event.get("data").is_some(),
            "an event has only dsh's keys",
        )?;
        rule(
            event["ignorable"] != false && (among(KNOWN, kind) || event["ignorable"] == true),
            "an unknown type is ignorable",
        )?;
        rule(event.get("sourceEventSeqs").is_none_or(|seqs| !list(seqs).is_empty()), "sourceEventSeqs is not empty")?;
        rule(["usage", "error"].iter().all(|key| data.get(key) != Some(&Value::Null)), "what is absent is left out")?;
        if among("system/message assistant/message assistant/attempt tool/call tool/result step/end", kind) {
            rule(
                self.in_step && data["turn"] == self.turns && data["step"] == self.steps,
                "it belongs to the open step",
            )?;
        }
        if among("system/message user/message assistant/message tool/result", kind) {
            self.surface(seq, event)?;
        }
        match kind {
            "turn/start" | "turn/end" | "step/start" | "step/end" => self.nest(kind, data),
            "assistant/message" | "assistant/attempt" => self.reply(data),
            "tool/call" | "tool/result" => self.tool(kind, data),
            "agent/inbox/spliced" => self.splice(data),
            "compaction/start" => {
                rule(self.compaction.replace((&data["compactionId"], 1)).is_none(), "compactions do not nest")
            }
            "compaction/summary" => self.compact(&data["compactionId"], 1),
            "compaction/end" => {
                // One that failed has no summary.
                let open = self.compaction.take().filter(|(id, _)| **id == data["compactionId"]);
                rule(open.is_some_and(|(_, seen)| seen == 3 || data.get("error").is_some()), "a compaction is whole")
            }
            "subagent/catalog" => {
                rule(only_keys(data, "version childId childCreatedAt mode label"), "dsh takes no other key here")
            }
            "sandbox/mode" => rule(data["mode"] != "ask", "dsh has no sandbox mode `ask`"),
            "session/title" => {
                let seqs = list(&data["messageSeqs"]);
                rule(seqs.is_empty() == (data["source"]["kind"] == "user"), "only a person's title names no message")?;
                rule(
                    seqs.iter().all(|seq| seq.as_u64().is_some_and(|seq| self.human_messages.contains(&seq))),
                    "a title names prompts",
                )
            }
            _ => Ok(()),
        }
    }

    fn nest(&mut self, kind: &str, data: &Value) -> Verdict {
        match kind {
            "turn/start" => {
                (self.turns, self.steps) = (self.turns + 1, 0);
                rule(!std::mem::replace(&mut self.in_turn, true), "turns do not nest")?;
            }
            "turn/end" => rule(std::mem::take(&mut self.in_turn) && !self.in_step, "a step closes before its turn")?,
            "step/start" => {
                self.steps += 1;
                rule(self.in_turn && !std::mem::replace(&mut self.in_step, true), "a step opens once, in a turn")?;
                rule(data["step"] == self.steps, "steps count from 1")?;
            }
            _ => rule(
                std::mem::take(&mut self.in_step) && self.calls.is_empty(),
                "each call has its result before step/end",
            )?,
        }
        rule(self.compaction.is_none() || kind.starts_with("step"), "a compaction crosses no turn boundary")?;
        rule(data["turn"] == self.turns, "turns count from 1")
    }

    fn surface(&mut self, seq: u64, event: &Value) -> Verdict {
        let first = event["type"] == "system/message" && self.steps == 1;
        rule(!self.surface.is_empty() || first, "the model first sees a system message, in step 1")?;
        if event["data"]["source"]["kind"] == "user" {
            self.human_messages.insert(seq);
        }
        if event["surfaceOp"] == "append" {
            self.surface.push(seq);
            return Ok(());
        }
        let position = |end| self.surface.iter().position(|seq| event["surfaceOp"][end] == *seq);
        let range = position("startSeq").zip(position("endSeq")).filter(|(start, end)| 0 < *start && start <= end);
        let (start, end) = range.ok_or("a replacement covers part of the surface, and not the system message")?;
        self.surface.splice(start..=end, [seq]);
        self.compact(&event["data"]["source"]["compactionId"], 2)
    }

    fn compact(&mut self, id: &Value, seen: u8) -> Verdict {
        let open = self.compaction.as_mut().filter(|open| **open == (id, seen));
        open.map(|(_, seen)| *seen += 1).ok_or("a compaction is start, summary, replacement, end")
    }

    fn reply(&mut self, data: &'a Value) -> Verdict {
        rule(data["stream"].is_array(), "stream is an array")?;
        let counted = |usage: &Value| usage["inputTokens"].is_u64() && usage["outputTokens"].is_u64();
        rule(data.get("usage").is_none_or(counted), "usage has both counts")?;
        for block in list(&data["message"]["content"]).iter().filter(|block| block["type"] == "tool-call") {
            rule(self.calls.iter().all(|(other, _)| other["id"] != block["id"]), "call ids are unique in a message")?;
            self.calls.push((block, false));
        }
        Ok(())
    }

    fn tool(&mut self, kind: &str, data: &Value) -> Verdict {
        let id = data.get("callId").unwrap_or(&data["message"]["toolCallId"]);
        let index = self.calls.iter().position(|(block, _)| block["id"] == *id).ok_or("it belongs to an open call")?;
        if kind == "tool/call" {
            let (block, logged) = &mut self.calls[index];
            rule(
                block["name"] == data["name"] && block["arguments"] == data["arguments"],
                "tool/call repeats its block",
            )?;
            return rule(!std::mem::replace(logged, true), "tool/call comes once");
        }
        rule(data.get("error").is_none() || data["message"]["isError"] == true, "an error sets isError")?;
        rule(self.calls.remove(index).1, "a result follows its tool/call")
    }

    fn splice(&mut self, data: &'a Value) -> Verdict {
        let target = data["target"]
            .as_str()
            .filter(|target| among("next-turn next-step", target))
            .ok_or("a splice has a target")?;
        let pending = self.inbox.entry(target).or_default();
        let start = data["start"].as_u64().ok_or("a splice has a start")? as usize;
        let end = start + data["removedCount"].as_u64().unwrap_or(0) as usize;
        rule(end <= pending.len(), "a splice is in range")?;
        pending.splice(start..end, list(&data["inserted"]).iter().map(|message| &message["id"]));
        let mut seen = HashSet::new();
        rule(self.inbox.values().flatten().all(|id| seen.insert(id.as_str())), "pending ids are unique")
    }
}
