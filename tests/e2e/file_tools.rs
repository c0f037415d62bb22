use super::*;

#[tokio::test]
async fn each_tool_has_its_card_live_and_in_pages() {
    let (cluster, session) = started(plan()).await;
    let (mut tab, mut plain) = (session.follow_with(json!({"views": true})).await, session.follow().await);
    let calls = [
        write("src/a.txt", "hello world\n"),
        call("edit", json!({"file_path": "/workspace/src/a.txt", "old_string": "world", "new_string": "team"})),
        call("read", json!({"file_path": "src/a.txt"})),
        call("grep", json!({"pattern": "te+am$", "include": "*.txt"})),
        call("glob", json!({"pattern": "*.txt"})),
        call("bash", json!({"command": "cat a.txt; exit 3", "workdir": "src"})),
        call("todo_write", json!({"todos": [{"content": "Check", "status": "in_progress"}]})),
        call("read", json!({"file_path": "missing"})),
    ];
    session.play(json!(calls.map(|call| [call]))).await;
    tab.turn_end(1).await;
    let cards = |side: &str| -> Vec<Value> {
        tab.views.iter().filter(|view| view["for"] == side).map(|view| view["view"].clone()).collect()
    };
    let kinds = |side| cards(side).iter().map(|card| card["card"].as_str().unwrap()).collect::<Vec<_>>().join(" ");
    assert_eq!(kinds("call"), "diff diff generic generic generic terminal generic generic");
    assert_eq!(kinds("result"), "diff diff read search search terminal generic generic");
    let results = cards("result");
    assert_eq!(results[2]["lines"], json!([{"number": 1, "text": "hello team"}]));
    assert_eq!(
        results[3]["files"],
        json!([{"path": "src/a.txt", "matches": [{"lineNumber": 1, "line": "hello team"}]}])
    );
    assert_eq!(results[4]["paths"], json!(["src/a.txt"]));
    assert_eq!(results[5], json!({"card": "terminal", "output": "hello team\n", "exitCode": 3}));

    let views = |page: Value| -> Vec<Value> {
        page["records"].as_array().unwrap().iter().filter_map(|record| record.get("view").cloned()).collect()
    };
    assert_eq!(views(session.page(json!({"views": true})).await), tab.views);
    let read_call =
        &tab.events[tab.types().iter().enumerate().filter(|(_, kind)| **kind == "tool/call").nth(2).unwrap().0];
    assert_eq!(views(session.page(json!({"views": true, "afterSeq": read_call["seq"]})).await)[0]["view"], results[2]);
    plain.turn_end(1).await;
    assert!(plain.views.is_empty() && views(session.page(json!({})).await).is_empty());

    let values = session.follow().await.snapshot["projections"]["values"].clone();
    assert_eq!(values["todos"], json!([{"content": "Check", "status": "in_progress"}]));
    assert_eq!(
        (
            &values["sessionStats"]["steps"],
            &values["turnOutline"][0]["changedFiles"],
            &values["turnOutline"][0]["response"]
        ),
        (&json!(9), &json!(true), &json!("Done."))
    );
    cluster.finish().await;
}

#[tokio::test]
async fn edits_keep_line_endings_the_bom_the_mode_and_untouched_bytes() {
    let (cluster, session) = started(plan()).await;
    session.put("dos.txt", b"\xEF\xBB\xBFone\r\ntwo\r\nlatin \xE9\r\n").await;
    session.bash("chmod 751 dos.txt; ln -s dos.txt link").await;
    assert_eq!(
        session.tool("read", json!({"file_path": "link", "limit": 2})).await,
        "1: one\n2: two\n\n(The file has 3 lines. Go on with offset 3.)"
    );
    assert!(session.tool("grep", json!({"pattern": "^two$"})).await.starts_with("Found 1 "));
    session.tool("edit", json!({"file_path": "link", "old_string": "one\ntwo", "new_string": "one\n1.5\ntwo"})).await;
    assert_eq!(session.get("dos.txt").await, b"\xEF\xBB\xBFone\r\n1.5\r\ntwo\r\nlatin \xE9\r\n");
    session.tools(&[write("dos.txt", "new\n"), write("made/by/tool", "x")]).await;
    assert_eq!(session.get("dos.txt").await, b"\xEF\xBB\xBFnew\r\n");
    assert_eq!(
        session.bash("stat -c '%a %F' dos.txt link; echo y >>made/by/tool && touch made/by/more").await,
        "751 regular file\n777 symbolic link\n"
    );
    cluster.finish().await;
}

#[tokio::test]
async fn searches_skip_what_git_ignores_and_people_can_browse() {
    let (cluster, session) = started(plan()).await;
    session.bash("mkdir -p a/b out .git; printf 'out/\\r\\n*.min.js\\r\\n' >.gitignore; echo '!keep.min.js' >a/.gitignore; \
        for f in .hidden a/b/c.rs a/keep.min.js a/x.min.js out/d .git/e; do echo needle >$f; done; printf 'needle\\0' >binary").await;
    assert_eq!(
        session.tool("grep", json!({"pattern": "needle"})).await,
        "Found 3 matching lines.\n\n.hidden\n1: needle\n\na/b/c.rs\n1: needle\n\na/keep.min.js\n1: needle\n"
    );
    assert_eq!(
        session.tool("glob", json!({"pattern": "*.{rs,js}", "path": "a/"})).await,
        "Found 2 files.\na/b/c.rs\na/keep.min.js"
    );
    assert!(session.tool("grep", json!({"pattern": "("})).await.contains("unclosed group"));
    assert_eq!(session.call("workspace/find", json!({"query": "C.RS"})).await["paths"], json!(["a/b/c.rs"]));
    let entries = session.call("workspace/list", json!({"path": "a/"})).await["entries"].clone();
    assert_eq!(
        (&entries[0]["name"], &entries[0]["kind"], &entries[2]["bytes"]),
        (&json!("b"), &json!("directory"), &json!(7))
    );
    assert_eq!(
        session.call("workspace/read", json!({"path": "out/d"})).await,
        json!({"text": "needle\n", "bytes": 7, "truncated": false})
    );
    assert_eq!(session.call("workspace/read", json!({"path": "binary"})).await.get("text"), None);
    assert_eq!(
        session.try_call("workspace/read", json!({"path": "none"})).await.unwrap_err()["code"],
        "session/resource-not-found"
    );
    assert_eq!(session.call("workspace/diff", json!({"turn": 2})).await["files"], json!([]));
    cluster.finish().await;
}

#[tokio::test]
async fn a_thirty_megabyte_result_is_cut_and_kept_whole() {
    let (cluster, session) = started(plan()).await;
    let result = session.tools(&[bash("seq 4000000")]).await.remove(0);
    let (shown, whole) = (text(&result), result["meta"]["whole"].as_str().unwrap());
    assert!(shown.len() < 32 << 10 && shown.starts_with("1\n2\n") && shown.ends_with("4000000\n"));
    assert_eq!(session.download("session.blob", &[("id", whole)]).await.len(), 30_888_896);
    let path = shown.split_whitespace().find(|word| word.starts_with("/blobs/")).unwrap().trim_end_matches(',');
    assert!(
        session
            .tool("read", json!({"file_path": path, "offset": 2_000_000, "limit": 1}))
            .await
            .starts_with("2000000: 2000000\n")
    );
    assert_eq!(session.bash(&format!("wc -l <{path}")).await, "4000000\n");

    let other = session.user.create(json!({})).await;
    assert!(other.tool("read", json!({"file_path": path})).await.contains("no such blob"));
    assert_eq!(
        other.transfer(reqwest::Method::GET, "session.blob", &[("id", whole)], vec![]).await.unwrap_err()["code"],
        "session/resource-not-found"
    );
    assert!(json!(cluster.log(&session.id).await).to_string().len() < 100 << 10);
    cluster.finish().await;
}

#[tokio::test]
async fn awkward_output_and_arguments_never_stick_a_session() {
    for api in ["openai", "anthropic"] {
        let (cluster, session) = started(plan().set("REMUDA_MODEL_API", api)).await;
        let half_pair = call("write", json!(r#"{"file_path": "a", "content": "\ud83d"}"#));
        let results = session
            .tools(&[
                bash(r"printf 'nul \0 bad \xff\xfe \\u0000 😀 שלום'"),
                half_pair,
                bash("echo \0"),
                call("bash", json!("")),
                bash("printf ' '"),
            ])
            .await;
        assert_eq!(text(&results[0]), "nul \0 bad \u{fffd}\u{fffd} \\u0000 😀 שלום");
        assert!(
            text(&results[1]).contains("surrogate")
                && text(&results[2]).contains("NUL")
                && text(&results[3]).contains("missing field `command`")
        );
        cluster.finish().await;
    }
}
