use std::{path::Path, process::Stdio};

use remuda_harness::{GitServer, Process, Signal, User, eventually, git, soon};
use tokio::{io::AsyncWriteExt, process::Command};

use super::{imports::*, *};

fn client(user: &User, arguments: &[&str]) -> Command {
    let mut command = Process::command(Path::new(BINARY));
    command.args(arguments).env("REMUDA_URL", user.address.to_string()).env("REMUDA_TOKEN", &user.token);
    command
}

/// Whether it worked, its standard output and its standard error.
async fn run(mut command: Command, input: &[u8]) -> (bool, String, String) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).await.unwrap();
    let output = soon("a command", child.wait_with_output()).await.unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.success(), out, errors)
}

async fn ok(command: Command) -> String {
    let (worked, out, errors) = run(command, b"").await;
    assert!(worked, "{errors}");
    out
}

#[tokio::test]
async fn ask_prints_only_the_reply_declines_what_it_cannot_show_and_fails_with_its_turn() {
    let mut cluster = plan().start().await;
    let ann = cluster.ann().await;
    let steps =
        script(json!([[{"say": "Looking."}, bash("true")], [{"say": "It \u{1b}]0;x\u{7}is\u{9b}2J.\r\nDone"}]]));
    assert_eq!(
        run(client(&ann, &["ask", &steps]), "\u{feff}piped 数据".as_bytes()).await,
        (true, "It ]0;xis2J.\nDone\n".to_owned(), String::new())
    );
    assert_eq!(cluster.model.received()[0].prompt, format!("{steps}\n\npiped 数据"));

    let asking = json!([[call("ask_user_question", json!({"questions": [{"id": "q", "question": "Which?"}]}))],
        [call("subagent", json!({"description": "Help", "prompt": script(json!([[bash("rm -r x")]]))}))], [{"say": "\u{9b}"}]]);
    let printed = ok(client(&ann, &["ask", "--json", "--permission", "ask", "--", &script(asking)])).await;
    let outcome: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(
        (&outcome["declined"], &outcome["reason"]),
        (&json!(["Question: Which?", "Approval needed:\n$ rm -r x"]), &completed())
    );
    assert!(outcome["reply"] == "\u{9b}" && printed.is_ascii());

    let (worked, out, errors) = run(
        client(&ann, &["ask", "--session", outcome["url"].as_str().unwrap(), &script(json!([[{"fail": 400}]]))]),
        b"",
    )
    .await;
    assert!(!worked && out.is_empty() && errors.contains("the turn failed: scripted failure"), "{errors}");
    let session = ann.session(outcome["sessionId"].as_str().unwrap());
    session.play(json!([[bash("true")]])).await;
    let (worked, _, errors) = run(client(&ann, &["ask", "--session", &session.id, "next"]), b"").await;
    assert!(!worked && errors.contains("an earlier turn waits for a person"), "{errors}");
    let listed = ok(client(&ann, &["sessions"])).await;
    assert!(listed.lines().count() == 3 && listed.lines().nth(1).unwrap().contains("needs you"), "{listed}");
    cluster.finish().await;
}

#[tokio::test]
async fn login_keeps_a_token_for_its_own_server_alone() {
    let mut cluster = plan().nodes(0, 2).start().await;
    let (ann, other, home) = (cluster.ann().await, cluster.address(1).await, cluster.dir.path().join("home"));
    let command = |arguments: &[&str]| {
        let mut command = Process::command(Path::new(BINARY));
        command.args(arguments).env("HOME", &home);
        command
    };
    assert!(run(command(&["sessions"]), b"").await.2.contains("run `remuda login URL`"));
    let mut login = Process::spawn(command(&["login", &format!("http://{}/#/s/x", ann.address)]));
    let hash = login.line("#/terminal/").await.rsplit('/').next().unwrap().to_owned();
    ann.call("credentials/createToken", json!({"name": "Terminal", "tokenHash": hash})).await;
    assert!(login.exit().await.success());
    assert_eq!(ok(command(&["sessions", "--json"])).await, "");
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&home.join(".config/remuda/login.json").metadata().unwrap()) & 0o777,
        0o600
    );
    assert!(!run(command(&["sessions", "--url", &other.to_string()]), b"").await.0);
    ok(command(&["logout"])).await;
    assert_eq!(ann.call("credentials/list", json!({})).await["items"].as_array().unwrap().len(), 1);

    let (worked, _, said) =
        run(command(&["login", &other.to_string(), "--with-token"]), format!("{}\r\n", ann.token).as_bytes()).await;
    assert!(worked && said == "Signed in to acme as ann@acme.example.\n", "{said}");
    cluster.finish().await;
}

#[tokio::test]
async fn attach_in_tmux_answers_an_approval_and_lives_through_a_gateways_restart() {
    let mut cluster = plan().start().await;
    let session = cluster.ann().await.create(json!({"permission": "ask"})).await;
    let socket = cluster.dir.path().join("tmux");
    let tmux = async |arguments: &[&str]| {
        let output = Command::new("tmux")
            .args(["-u", "-f", "/dev/null", "-S"])
            .arg(&socket)
            .args(arguments)
            .output()
            .await
            .unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let shows = async |text: &str| {
        eventually(text, async || Some(tmux(&["capture-pane", "-pJ"]).await).filter(|screen| screen.contains(text)))
            .await
    };
    let (url, token) = (format!("REMUDA_URL={}", session.user.address), format!("REMUDA_TOKEN={}", session.user.token));
    tmux(&[
        "new-session",
        "-d",
        "-x",
        "200",
        "-y",
        "80",
        "timeout",
        "--foreground",
        "300",
        "env",
        &url,
        &token,
        BINARY,
        "attach",
    ])
    .await;
    shows("Ctrl-D leaves").await;

    let question =
        json!({"questions": [{"id": "q", "question": "Which?", "options": [{"label": "Left"}, {"label": "Right"}]}]});
    let last =
        json!([{"think": "."}, {"words": 2}, {"gate": "restart"}, {"say": "\u{1b}]2;hijacked\u{7}\u{1b}[2Jend"}]);
    session
        .play(json!([[bash("echo $((6*7)) #\r")], [{"gate": "ask"}, call("ask_user_question", question)], last]))
        .await;
    assert!(shows("Allow it? [y/n]").await.contains("$ echo $((6*7)) #\\u{d}\n"));
    tmux(&["send-keys", "y", "Enter"]).await;
    shows("[allowed-once by ann]\n  | 42").await;
    cluster.model.open("ask");
    shows("2. Right").await;
    tmux(&["send-keys", "2", "Enter"]).await;
    assert!(shows("w0 w1").await.contains(r#""selected":["Right"]"#));

    cluster.gateways[0].stop(Signal::KILL).await;
    shows("the connection is lost").await;
    cluster.add_gateway(&["--listen", &session.user.address.to_string()]).await;
    shows("[connected again]").await;
    cluster.model.open("restart");
    let screen = shows("end\n[done]").await;
    assert!(
        screen.matches("w0 w1").count() == 1 && !tmux(&["display", "-p", "#T"]).await.contains("hijacked"),
        "{screen}"
    );

    tmux(&["send-keys", "-l", &format!("{}\r", saying("Typed."))]).await;
    shows("Typed.\n[done]").await;
    tmux(&["send-keys", "C-d"]).await;
    eventually("attach to leave", async || tmux(&["list-sessions"]).await.is_empty().then_some(())).await;
    cluster.finish().await;
}

#[tokio::test]
async fn pull_brings_each_round_of_changes_and_leaves_a_checkout_that_conflicts_alone() {
    let server = GitServer::start(&[("a.txt", "one\n"), ("b.txt", "b\n")], None).await;
    let mut cluster = plan().set("REMUDA_ALLOW_HOSTS", server.site.rule()).start().await;
    let (session, checkout) = (
        cluster.ann().await.create(json!({"workspace": {"git": server.url()}})).await,
        cluster.dir.path().join("checkout"),
    );
    git(cluster.dir.path(), &["clone", &server.url(), "checkout"]).await;
    let pull = || run(client(&session.user, &["pull", &session.id, "--into", checkout.to_str().unwrap()]), b"");
    let read = |name: &str| std::fs::read(checkout.join(name)).ok();
    for (change, content) in [
        ("echo two >>a.txt; rm b.txt; printf '\\0' >new", "one\ntwo\n"),
        ("true", "one\ntwo\n"),
        ("echo three >>a.txt", "one\ntwo\nthree\n"),
    ] {
        session.bash(change).await;
        assert!(pull().await.0);
        assert_eq!([read("a.txt"), read("b.txt"), read("new")], [Some(content.into()), None, Some(vec![0])]);
    }
    std::fs::write(checkout.join("a.txt"), "mine\n").unwrap();
    let (worked, _, errors) = pull().await;
    assert!(
        !worked && errors.contains("git apply --3way") && read("a.txt").unwrap() == b"mine\n" && read("new").is_some(),
        "{errors}"
    );
    cluster.finish().await;
}

#[tokio::test]
async fn a_session_goes_into_a_dsh_home_and_comes_back_with_its_subagent_attachment_and_files() {
    let (cluster, session) = started(plan()).await;
    let blob = session.prompt_with_file(&delegating(), b"attached").await;
    session.follow().await.turn_end(1).await;

    let [home, work] = ["home", "work"].map(|name| cluster.dir.path().join(name).display().to_string());
    let make = "mkdir work; cd work; git init -q; echo '*.log' >.gitignore; echo a >kept.log; echo b >skipped.log; echo c >run; chmod +x run; \
        ln -s run link; git add -f .gitignore kept.log; git -c user.name=n -c user.email=e commit -qm First";
    assert!(Command::new("sh").args(["-ec", make]).current_dir(cluster.dir.path()).status().await.unwrap().success());
    let export = || client(&session.user, &["export", &session.id, "--to-dsh", &home, "--cwd", &work]);
    assert!(ok(export()).await.ends_with(&format!("-work--/{}/session.v4.jsonl.zstd\n", session.id)));
    assert!(run(export(), b"").await.2.contains("dsh has this session already"));
    let old = Path::new(&home).join("sessions/--x--/old");
    std::fs::create_dir_all(&old).unwrap();
    std::fs::write(
        old.join("session.v3.jsonl.zstd"),
        frames(&jsonl(&dsh_log()).replace(r#""version":4"#, r#""version":3"#)),
    )
    .unwrap();

    let (worked, link, errors) = run(client(&session.user, &["import", "--files", &format!("{home}/")]), b"").await;
    assert!(!worked && errors.contains("has format 3") && errors.contains("not imported: 1 of 2"), "{errors}");
    let back = session.user.session(link.trim_end().rsplit('/').next().unwrap());
    assert_eq!(back.download("session.blob", &[("id", &blob)]).await, b"attached");
    assert_eq!(back.state().await.latest["subagentCatalog"]["value"][0]["label"], "Help");
    assert_eq!(back.bash("ls -F; git log --format=%s; echo d >>link").await, "kept.log\nlink@\nrun*\nFirst\n");
    ok(client(&session.user, &["pull", &back.id, "--into", &work])).await;
    assert_eq!(std::fs::read(format!("{work}/run")).unwrap(), b"c\nd\n");
    assert!(ok(client(&session.user, &["export", &back.id, "--markdown", "-o", "-"])).await.contains("Helped"));
    cluster.finish().await;
}

#[tokio::test]
async fn the_example_in_the_api_reference_prints_a_turns_replies() {
    let mut cluster = plan().start().await;
    let (ann, reference) = (cluster.ann().await, include_str!("../../docs/api.md"));
    let example = reference.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let prompt = script(json!([[{"say": "It's \"$HOME\"."}, bash("true")], [{"say": "数据"}]]));
    let mut shell = Process::command(Path::new("sh"));
    shell.args(["-ec", example]).env("REMUDA_URL", format!("http://{}", ann.address));
    shell.env("REMUDA_TOKEN", &ann.token).env("PROMPT", prompt);
    assert_eq!(ok(shell).await, "It's \"$HOME\".\n数据\n");
    cluster.finish().await;
}
