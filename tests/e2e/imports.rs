use std::{
    collections::BTreeMap,
    io::{Cursor, Read, Write},
};

use remuda_harness::{Signal, User, eventually};
use reqwest::Method;

use super::*;

/// A log as dsh writes one, whose second turn was cut off in a tool, with a job, an approval and a queued prompt open.
pub fn dsh_log() -> Vec<Value> {
    let text = |text: &str| json!([{"type": "text", "text": text}]);
    let prompt =
        |id: &str, content: Value| json!({"id": id, "role": "user", "content": content, "source": {"kind": "user"}});
    let reply = |turn: u32, content: Value| {
        let source =
            json!({"kind": "model", "provider": "deepseek-official", "model": "gone", "replayState": {"blocks": []}});
        json!({"turn": turn, "step": 1, "stream": [], "message": {"id": "a", "role": "assistant", "source": source, "content": content}})
    };
    let tool =
        |id: &str| json!({"type": "tool-call", "id": id, "name": "bash", "arguments": "{\"command\":\"touch ran\"}"});
    let image = json!({"type": "image", "attachment": {"attachmentId": format!("sha256:{}", "0".repeat(64)), "mediaType": "image/png"}});
    let events = [
        ("turn/start", json!({"turn": 1})),
        ("step/start", json!({"turn": 1, "step": 1})),
        (
            "system/message",
            json!({"turn": 1, "step": 1, "message": {"id": "s", "role": "system", "content": text("Be good."), "source": {"kind": "system-prompt"}}}),
        ),
        ("user/message", prompt("p1", json!([text("Feed the giraffe")[0], image]))),
        ("x-future/kind", json!({"kept": [1.5, "\0"]})),
        ("assistant/message", reply(1, text("Fed."))),
        ("step/end", json!({"turn": 1, "step": 1})),
        ("turn/end", json!({"turn": 1, "reason": {"kind": "completed"}})),
        ("turn/start", json!({"turn": 2})),
        ("step/start", json!({"turn": 2, "step": 1})),
        ("user/message", prompt("p2", text("Again"))),
        ("assistant/message", reply(2, json!([tool("c1"), tool("c2")]))),
        (
            "tool/call",
            json!({"turn": 2, "step": 1, "callId": "c1", "name": "bash", "arguments": tool("")["arguments"]}),
        ),
        ("approval/asked", json!({"id": "a1", "toolName": "bash", "callId": "c1"})),
        ("job/registered", json!({"jobId": "j", "owner": "o", "kind": "bash", "label": "sleep", "startedAt": 1})),
        ("agent/inbox/spliced", json!({"target": "next-turn", "start": 0, "inserted": [prompt("p3", text("Queued"))]})),
    ];
    let event = |(seq, (kind, data)): (u64, (&str, Value))| {
        let mut event = json!({"type": kind, "seq": seq, "time": 1_700_000_000_000 + seq, "data": data});
        if kind.ends_with("/message") {
            event["surfaceOp"] = "append".into();
        } else if kind.starts_with("x-") {
            event["ignorable"] = true.into();
        }
        event
    };
    let header = json!({"type": "session", "version": 4, "id": "session-1", "createdAt": 1, "cwd": "/home/ann/app", "isSeeded": false, "delegationDepth": 0});
    [header].into_iter().chain((0..).zip(events).map(event)).collect()
}

pub fn jsonl(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub fn frames(text: &str) -> Vec<u8> {
    text.split_inclusive('\n').flat_map(|line| zstd::encode_all(line.as_bytes(), 0).unwrap()).collect()
}

fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn unzip(bytes: Vec<u8>) -> BTreeMap<String, Vec<u8>> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let all = 0..zip.len();
    let entry = |index| {
        let (mut entry, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (String::from_utf8(entry.name_raw().to_vec()).unwrap(), bytes)
    };
    all.map(entry).collect()
}

async fn import(user: &User, body: impl Into<Vec<u8>>) -> Result<(Session, Value), Value> {
    let answer = user.session("").transfer(Method::POST, "session.import", &[], body.into()).await?;
    let mut answer: Value = serde_json::from_slice(&answer).unwrap();
    Ok((user.session(answer["sessionId"].as_str().unwrap()), answer["warnings"].take()))
}

#[tokio::test]
async fn a_cut_off_log_is_closed_runs_nothing_goes_on_at_a_prompt_and_exports_as_it_came() {
    for api in ["openai", "anthropic"] {
        let mut cluster = plan().set("REMUDA_MODEL_API", api).start().await;
        let (ann, text) = (cluster.ann().await, jsonl(&dsh_log()));
        let (session, warnings) = import(&ann, text.clone() + r#"{"type":"tool/res"#).await.unwrap();
        let said = ["line 18, was cut off", "still open", "queued prompts", "placeholders: 1"];
        assert!(said.iter().all(|words| warnings.to_string().contains(words)), "{warnings}");
        let (mut tab, state) = (session.follow().await, session.state().await);
        assert_eq!(tab.turn_end(2).await, json!({"kind": "interrupted"}));
        assert_eq!(
            [&state.latest["session/queue"]["items"], &state.latest["session/pending"]["approvals"]],
            [&json!([]); 2]
        );
        assert_eq!(ann.call("session/search", json!({"query": "giraffe"})).await["items"][0]["sessionId"], session.id);
        assert!(cluster.model.received().is_empty());

        assert_eq!(session.bash("ls; echo end").await, "end\n");
        let request = cluster.model.received()[0].body.to_string();
        assert!(
            request.contains("Feed the giraffe")
                && request.contains("is now /workspace")
                && !request.contains("Queued")
        );
        let exported = unzip(session.download("session.export", &[]).await);
        assert!(exported.len() == 1 && exported["session.v4.jsonl"].starts_with(text.as_bytes()));
        let markdown = String::from_utf8(session.download("session.export", &[("format", "markdown")]).await).unwrap();
        assert!(
            markdown.contains("> Feed the giraffe\n") && markdown.contains("**bash**\n\n```\ntouch ran\n```"),
            "{markdown}"
        );
        cluster.finish().await;
    }
}

#[tokio::test]
async fn the_same_log_is_the_same_session_however_it_was_saved_or_packed() {
    let mut cluster = plan().nodes(2, 1).start().await;
    let (ann, text) = (cluster.ann().await, jsonl(&dsh_log()));
    let half_a_frame = zstd::encode_all(&br#"{"type":"tool/result"}"#[..], 0).unwrap()[..12].to_vec();
    let forms = [
        text.clone().into_bytes(),
        format!("\u{feff}\r\n{}\r\n", text.replace('\n', "\r\n")).into_bytes(),
        [0xfeff].into_iter().chain(text.trim_end().encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        frames(&text),
        [frames(&text), half_a_frame].concat(),
        zip(&[("session.v4.jsonl", text.as_bytes())]),
        zip(&[
            ("__MACOSX/x/._session.v4.jsonl", b"?"),
            ("x/session.v3.jsonl", b"{}"),
            ("x/session.v4.jsonl.zstd", &frames(&text)),
        ]),
    ];
    let all = futures_util::future::join_all(forms.map(|form| import(&ann, form))).await;
    let ids: std::collections::HashSet<_> = all.into_iter().map(|imported| imported.unwrap().0.id).collect();
    assert_eq!((ids.len(), ann.call("session/list", json!({})).await["items"].as_array().unwrap().len()), (1, 1));
    let bobs = import(&cluster.user("acme", "bob@acme.example").await, text.clone()).await.unwrap().0;
    bobs.call("session/delete", json!({})).await;
    assert!(!ids.contains(&bobs.id) && import(&bobs.user, text.clone()).await.unwrap().0.id != bobs.id);

    let halved = import(&ann, text.replace("Fed.", r"\ud83d \ud83d\ude00 \\ud83d")).await.unwrap().0;
    assert_eq!(halved.follow().await.texts("assistant/message")[0], "\u{fffd} 😀 \\ud83d");
    cluster.finish().await;
}

#[tokio::test]
async fn what_cannot_be_imported_is_refused_whole_with_its_cause() {
    let mut cluster = plan().start().await;
    let (ann, text) = (cluster.ann().await, jsonl(&dsh_log()));
    let without = |line: usize| jsonl(&[&dsh_log()[..line], &dsh_log()[line + 1..]].concat()).into_bytes();
    let mut overstated = zip(&[("session.v4.jsonl", text.as_bytes())]);
    let directory = overstated.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    overstated[directory + 24..directory + 28].copy_from_slice(&0xf000_0000_u32.to_le_bytes());
    let damaged = text.replace(r#""seq":5,"#, r#""seq":5"#);
    for (body, cause) in [
        (
            text.replace(r#""version":4"#, r#""version":3"#).into_bytes(),
            "format 3, and Remuda reads format 4. Open the session in dsh 0.2.1",
        ),
        (damaged.clone().into_bytes(), "line 7 is damaged: it is not JSON"),
        (without(5), "line 6 is damaged: its seq is 5, where 4 is due"),
        (text.replace(r#"{"turn":2}"#, r#"{"turn":7}"#).into_bytes(), "line 10 is damaged: this turn is out of order"),
        (
            text.replace("[1.5,", &format!("[{}{},", "[".repeat(110), "]".repeat(110))).into_bytes(),
            "nested deeper than 100",
        ),
        (
            zip(&[("session.v4.jsonl", text.as_bytes()), ("subagents/a/session.v4.jsonl", damaged.as_bytes())]),
            "subagents/a/session.v4.jsonl: line 7",
        ),
        (zip(&[("session.v4.jsonl", text.as_bytes()), ("workspace/../../x", b"")]), "unsafe name"),
        (zip(&[("notes.txt", b"")]), "holds no session.v4.jsonl"),
        (zip(&[("session.v4.jsonl", text.as_bytes())])[..200].to_vec(), "export it again"),
        (overstated, "expands to more than"),
        (Vec::new(), "this is no session of dsh"),
    ] {
        let error = import(&ann, body).await.err().unwrap();
        assert!(error["message"].as_str().unwrap().contains(cause), "{cause}: {error}");
    }
    assert_eq!(sqlx::query_scalar::<_, i64>("SELECT count(*) FROM sessions").fetch_one(&cluster.sql).await.unwrap(), 0);
    cluster.finish().await;
}

#[tokio::test]
async fn an_imported_log_has_no_authority_even_in_a_fork() {
    let server = remuda_harness::GitServer::start(&[("a", "1")], None).await;
    let mut cluster = plan().set("REMUDA_ALLOW_HOSTS", server.site.rule()).start().await;
    let (ann, eve) = (cluster.ann().await, cluster.user("acme", "eve@acme.example").await);
    let session = ann.create(json!({"workspace": {"git": server.url()}})).await;
    let attached = session.prompt_with_file(&delegating(), b"private").await;
    session.follow().await.turn_end(1).await;
    let (exported, blob, fetches) =
        (session.download("session.export", &[]).await, attached.as_str(), server.site.requests().len());

    let (copy, warnings) = import(&ann, exported.clone()).await.unwrap();
    assert_eq!((copy.download("session.blob", &[("id", blob)]).await, warnings), (b"private".to_vec(), Value::Null));
    let child = copy.state().await.latest["subagentCatalog"]["value"][0]["id"].clone();
    assert_eq!(ann.session(child.as_str().unwrap()).follow().await.texts("assistant/message"), ["Helped"]);
    let (before, after) = (unzip(exported), unzip(copy.download("session.export", &[]).await));
    assert!(
        before.len() == 3 && before.iter().all(|(name, bytes)| after[name].starts_with(bytes)),
        "{:?}",
        after.keys()
    );

    let stolen = import(&eve, before["session.v4.jsonl"].clone()).await.unwrap().0;
    let fork = eve.session(stolen.call("session/fork", json!({})).await["sessionId"].as_str().unwrap());
    for session in [stolen, fork] {
        let tab = session.follow().await;
        assert!(
            json!(tab.events).to_string().contains("ann (imported)")
                && !json!(tab.events).to_string().contains("ann@acme")
        );
        assert_eq!(tab.snapshot["projections"]["values"]["subagentCatalog"], json!([]));
        assert!(session.transfer(Method::GET, "session.blob", &[("id", blob)], vec![]).await.is_err());
        assert_eq!(session.bash("ls -A; echo end").await, "end\n");
        assert_eq!(session.state().await.latest["workspace"]["value"].get("repository"), None);
    }
    assert_eq!(server.site.requests().len(), fetches);
    cluster.finish().await;
}

#[tokio::test]
async fn an_import_whose_node_dies_shows_nothing_and_a_repeat_finishes_it() {
    let mut cluster = plan().start().await;
    let (ann, mut lines) = (cluster.ann().await, dsh_log());
    lines.extend(
        (16..3000).map(|seq| json!({"type": "x-filler", "seq": seq, "time": 1, "data": {}, "ignorable": true})),
    );
    // The third batch waits for a lock that this holds.
    let mut hold = cluster.sql.begin().await.unwrap();
    let trigger = "CREATE TABLE gate (); CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM FROM gate; RETURN NEW; END $$;
        CREATE TRIGGER wait BEFORE INSERT ON events FOR EACH ROW WHEN (NEW.seq = 2000) EXECUTE FUNCTION wait()";
    sqlx::raw_sql(trigger).execute(&cluster.sql).await.unwrap();
    sqlx::raw_sql("LOCK TABLE gate").execute(&mut *hold).await.unwrap();
    let (sql, host) = (&cluster.sql, &mut cluster.hosts[0]);
    let kill = async {
        let stored = async || sqlx::query_scalar::<_, i64>("SELECT count(*) FROM events").fetch_one(sql).await.unwrap();
        eventually("two batches", async || (stored().await == 2000).then_some(())).await;
        host.stop(Signal::KILL).await;
    };
    assert_eq!(tokio::join!(import(&ann, jsonl(&lines)), kill).0.err().unwrap()["code"], "gateway/unavailable");
    assert_eq!(ann.call("session/list", json!({})).await, json!({"items": []}));
    drop(hold);
    cluster.add_host(&[]).await;
    assert_eq!(cluster.log(&import(&ann, jsonl(&lines)).await.unwrap().0.id).await[..3000], lines[1..]);
    cluster.finish().await;
}
