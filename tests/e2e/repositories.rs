use remuda_harness::{GitServer, git};

use super::*;

const PROJECT: [(&str, &str); 4] = [
    ("sum.sh", "echo $(($1 - $2))\n"),
    ("test.sh", "[ \"$(sh sum.sh 2 3)\" = 5 ] && echo passed\n"),
    ("old.txt", "unused\n"),
    (".gitignore", "*.log\n"),
];
const TOKEN: &str = "tok-0123456789";

#[tokio::test]
async fn the_agent_fixes_a_failing_test_and_the_patch_applies() {
    let server = GitServer::start(&PROJECT, None).await;
    let mut cluster = plan().set("REMUDA_ALLOW_HOSTS", server.site.rule()).start().await;
    let session = cluster.ann().await.create(json!({"workspace": {"git": format!(" {}/ ", server.url())}})).await;
    let mut tab = session.follow().await;
    let fix = call("edit", json!({"file_path": "sum.sh", "old_string": "$1 - $2", "new_string": "$1 + $2"}));
    // Part of the work is committed and part is not. The patch holds both.
    let rest = bash("git commit -qam Fix; rm old.txt; printf 'a\\0b' >new.bin; echo noise >run.log; sh test.sh");
    session.play(json!([[bash("sh test.sh")], [fix], [rest], [{"say": "Fixed."}]])).await;
    assert_eq!(tab.turn_end(1).await, completed());
    assert_eq!(tab.texts("tool/result"), ["\n[exit code: 1]", "Edited sum.sh.", "passed\n"]);

    let diff = session.call("workspace/diff", json!({"turn": 1})).await;
    let expected = json!([
        {"path": "new.bin", "status": "added", "added": 0, "deleted": 0},
        {"path": "old.txt", "status": "deleted", "added": 0, "deleted": 1, "patch": "@@ -1 +0,0 @@\n-unused\n"},
        {"path": "sum.sh", "status": "modified", "added": 1, "deleted": 1, "patch": "@@ -1 +1 @@\n-echo $(($1 - $2))\n+echo $(($1 + $2))\n"},
    ]);
    assert_eq!(diff["files"], expected);

    session.bash("git init -q nested && echo inner >nested/file").await;
    let (home, patch) = (&server.repository, cluster.dir.path().join("changes.patch"));
    std::fs::write(&patch, session.download("workspace.patch", &[]).await).unwrap();
    git(home, &["apply", patch.to_str().unwrap()]).await;
    assert_eq!(
        git(home, &["status", "--porcelain", "--ignored"]).await,
        " D old.txt\n M sum.sh\n?? nested/\n?? new.bin"
    );
    assert_eq!(git(home, &["ls-files", "--others", "nested"]).await, "nested/file");
    assert_eq!(
        tokio::process::Command::new("sh").arg("test.sh").current_dir(home).output().await.unwrap().stdout,
        b"passed\n"
    );

    let archive = cluster.dir.path().join("workspace.tar.gz");
    std::fs::write(&archive, session.download("workspace.archive", &[]).await).unwrap();
    assert!(
        tokio::process::Command::new("tar")
            .arg("xf")
            .arg(&archive)
            .current_dir(cluster.dir.path())
            .status()
            .await
            .unwrap()
            .success()
    );
    assert_eq!(git(&cluster.dir.path().join("workspace"), &["log", "--format=%s"]).await, "Fix\nStart");
    cluster.finish().await;
}

#[tokio::test]
async fn a_credential_serves_its_owner_alone_and_a_push_waits_for_approval() {
    let server = GitServer::start(&PROJECT, Some(TOKEN)).await;
    let mut cluster = plan().set("REMUDA_ALLOW_HOSTS", server.site.rule()).start().await;
    let (ann, bob) = (cluster.ann().await, cluster.user("acme", "bob@acme.example").await);
    let (credential, repository) = (
        json!({"url": format!("http://{}/", server.site.rule()), "token": format!("{TOKEN}\n")}),
        json!({"workspace": {"git": server.url()}}),
    );
    bob.call("gitCredentials/set", credential.clone()).await;
    ann.call("gitCredentials/remove", json!({"url": credential["url"]})).await;
    assert_eq!(ann.call("gitCredentials/list", json!({})).await, json!({"items": []}));
    assert_eq!(
        bob.call("gitCredentials/list", json!({})).await["items"],
        json!([{"url": format!("http://{}", server.site.rule()), "username": "x-access-token"}])
    );

    let admin = cluster.admin("acme", "admin@acme.example").await;
    assert_eq!(
        audit(&admin, json!({"text": server.site.rule()})).await,
        ["bob@acme.example credential-created git", "ann@acme.example credential-revoked git"]
    );

    let session = ann.create(repository).await;
    let (mut tab, mut state) = (session.follow().await, session.state().await);
    session.prompt(&saying("never said")).await;
    let error = tab.turn_end(1).await["error"].clone();
    assert!(
        error["code"] == "CLONE_FAILED" && error["message"].as_str().unwrap().contains("needs a git credential"),
        "{error}"
    );

    ann.call("gitCredentials/set", credential).await;
    let push = "head -c 3000000 /dev/urandom >big; git add big; git commit -qm Big; git push -q origin HEAD:fix && echo pushed";
    let snoop = "env; git config -l; cat /proc/*/environ /proc/*/cmdline; GIT_TRACE_CURL=1 GIT_TRACE_REDACT=0 git fetch 2>&1 | grep -i auth";
    session.play(json!([[bash(push)], [bash("git push -q origin HEAD:fix && echo pushed")], [bash(snoop)]])).await;
    let asked = decide(&session, &mut state, "rejected").await;
    assert!(asked["subject"]["refs"][0].as_str().unwrap().starts_with("refs/heads/fix → "));
    approval(&mut state).await;
    assert_eq!(git(&server.repository, &["branch", "--list", "fix"]).await, "");
    decide(&session, &mut state, "allowed-once").await;
    tab.turn_end(2).await;
    let results = tab.texts("tool/result");
    assert!(results[0].contains("the push was not approved") && results[1] == "pushed\n", "{results:?}");
    assert_eq!(git(&server.repository, &["log", "-1", "--format=%s", "fix"]).await, "Big");
    assert!(!json!(tab.events).to_string().contains(TOKEN) && !results[2].contains("Basic"));
    let stored: Vec<String> = sqlx::query_scalar("SELECT encode(token, 'escape') FROM git_credentials")
        .fetch_all(&cluster.sql)
        .await
        .unwrap();
    assert!(stored.len() == 2 && stored.iter().all(|token| !token.contains(TOKEN)));
    cluster.finish().await;
}

#[tokio::test]
async fn a_clone_takes_any_ref_and_passes_the_address_guard() {
    let (server, unlisted) = (GitServer::start(&PROJECT, None).await, GitServer::start(&PROJECT, None).await);
    let first = git(&server.repository, &["rev-parse", "HEAD"]).await;
    for arguments in [&["tag", "v1"][..], &["branch", "old.txt"], &["commit", "--allow-empty", "-m", "Later"]] {
        git(&server.repository, arguments).await;
    }
    let mut cluster = plan().set("REMUDA_ALLOW_HOSTS", server.site.rule()).start().await;
    let ann = cluster.ann().await;
    let cloned = async |url: String, reference: &str| {
        let mut state = ann.create(json!({"workspace": {"git": url, "ref": reference}})).await.state().await;
        state.until("workspace", |frame| frame["value"]["status"] != "cloning").await["value"].clone()
    };
    for reference in ["v1", "old.txt", &first] {
        assert_eq!(cloned(server.url(), reference).await["commit"], first, "{reference}");
    }
    assert!(cloned(server.url(), "nothing").await["reason"].as_str().unwrap().contains("nothing"));
    assert!(cloned(unlisted.url(), "").await["reason"].as_str().unwrap().contains("private address"));
    assert_eq!(unlisted.site.requests(), [""; 0]);
    for workspace in [
        json!({"git": "file:///etc"}),
        json!({"git": "https://ann:secret@git.example/a"}),
        json!({"git": server.url(), "ref": "--upload-pack=x"}),
    ] {
        let refusal = ann.try_call("session/create", json!({"workspace": workspace})).await.unwrap_err();
        assert!(refusal["code"] == "gateway/input-invalid" && !refusal.to_string().contains("secret"));
    }
    cluster.finish().await;
}
