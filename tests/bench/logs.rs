//! Made-up text, and logs of any length in dsh's format.

use std::{
    io::{BufWriter, Write},
    path::Path,
    process::Stdio,
};

use remuda_harness::{Cluster, Process, Session, User};
use serde_json::{Value, json};

pub const EVENTS_PER_TURN: usize = 10;
/// About as many as fill a context of 200,000 tokens.
const TURNS_PER_COMPACTION: usize = 500;

/// Words whose frequencies are as uneven as those of real ones.
pub fn prose(random: &mut fastrand::Rng, words: usize) -> String {
    (0..words).map(|_| format!("w{}x ", 50_000f64.powf(random.f64()) as u32)).collect()
}

fn compaction(seq: u64, surface: &[u64]) -> [Value; 4] {
    let (id, start, end) = (format!("compaction-{seq}"), surface[0], surface[surface.len() - 1]);
    let event = |step: u64, kind: &str, data: Value| json!({"type": kind, "seq": seq + step, "time": 1, "data": data});
    let (mark, text) = (json!({"compactionId": id, "turn": null}), json!([{"type": "text", "text": "A summary."}]));
    let summary = json!({"compactionId": id, "summary": text, "shadowedRange": {"start": start, "end": end},
        "shadowedSeqs": surface, "shadowedTokenCount": 160_000, "provider": "p", "model": "m"});
    let source = json!({"kind": "compact-checkpoint", "compactionId": id});
    let mut message = event(2, "user/message", json!({"id": id, "role": "user", "content": text, "source": source}));
    message["surfaceOp"] = json!({"op": "replace", "startSeq": start, "endSeq": end});
    let [begin, finish] =
        [(0, "compaction/start"), (3, "compaction/end")].map(|(step, kind)| event(step, kind, mark.clone()));
    [begin, event(1, "compaction/summary", summary), message, finish]
}

/// Each turn is a prompt, a reply with one command, and its output of `output_words` words.
pub fn write(path: &Path, turns: usize, output_words: usize) {
    let (mut file, mut seq) = (BufWriter::new(std::fs::File::create(path).unwrap()), 0);
    let mut random = fastrand::Rng::with_seed(turns as u64);
    let id = format!("session-{}", uuid::Uuid::new_v4());
    let header = json!({"type": "session", "version": 4, "id": id, "createdAt": 1, "cwd": "/app", "isSeeded": false, "delegationDepth": 0});
    writeln!(file, "{header}").unwrap();
    let mut surface = Vec::new();
    for turn in 1..=turns {
        if turn > 1 && turn % TURNS_PER_COMPACTION == 1 {
            compaction(seq, &surface).iter().for_each(|event| writeln!(file, "{event}").unwrap());
            (surface, seq) = (vec![seq + 2], seq + 4);
        }
        let mut text = |words| json!({"type": "text", "text": prose(&mut random, words)});
        let (call, arguments) = (format!("call-{turn}"), r#"{"command":"make"}"#);
        let message = |role: &str, content: Value, source: Value| json!({"id": format!("{role}-{turn}"), "role": role, "content": content, "source": source});
        let prompt = message("user", json!([text(15)]), json!({"kind": "user"}));
        let said = json!([text(60), {"type": "tool-call", "id": call, "name": "bash", "arguments": arguments}]);
        let reply = message("assistant", said, json!({"kind": "model", "provider": "p", "model": "m"}));
        let mut result = message("tool", json!([text(output_words)]), json!({"kind": "tool", "callId": call}));
        (result["toolCallId"], result["isError"]) = (call.as_str().into(), false.into());
        let events: [_; EVENTS_PER_TURN] = [
            ("agent/inbox/spliced", json!({"target": "next-turn", "start": 0, "inserted": [prompt]})),
            ("turn/start", json!({"turn": turn})),
            ("agent/inbox/spliced", json!({"target": "next-turn", "start": 0, "removedCount": 1, "inserted": []})),
            ("step/start", json!({"turn": turn, "step": 1})),
            ("user/message", prompt),
            ("assistant/message", json!({"turn": turn, "step": 1, "stream": [], "message": reply})),
            ("tool/call", json!({"turn": turn, "step": 1, "callId": call, "name": "bash", "arguments": arguments})),
            ("tool/result", json!({"turn": turn, "step": 1, "message": result})),
            ("step/end", json!({"turn": turn, "step": 1})),
            ("turn/end", json!({"turn": turn, "reason": {"kind": "completed"}})),
        ];
        for (kind, data) in events {
            let mut event = json!({"type": kind, "seq": seq, "time": 1_700_000_000_000u64 + seq, "data": data});
            if kind.ends_with("/message") || kind == "tool/result" {
                event["surfaceOp"] = "append".into();
                surface.push(seq);
            }
            if kind == "tool/result" {
                event["sourceEventSeqs"] = json!([seq - 1]);
            }
            writeln!(file, "{event}").unwrap();
            seq += 1;
        }
    }
    file.flush().unwrap();
}

/// Runs the terminal client, and returns what it printed.
pub async fn terminal(cluster: &Cluster, user: &User, arguments: &[&str]) -> String {
    let mut command = Process::command(&cluster.plan.binary);
    command.args(arguments).env("REMUDA_URL", user.address.to_string()).env("REMUDA_TOKEN", &user.token);
    let output = command.current_dir(cluster.dir.path()).stderr(Stdio::piped()).output().await.unwrap();
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub async fn import(cluster: &Cluster, user: &User, log: &Path) -> Session {
    let link = terminal(cluster, user, &["import", log.to_str().unwrap()]).await;
    user.session(link.trim().rsplit('/').next().unwrap())
}

pub async fn imported(cluster: &Cluster, user: &User, turns: usize) -> Session {
    let path = cluster.dir.path().join("log.jsonl");
    write(&path, turns, 40);
    import(cluster, user, &path).await
}
