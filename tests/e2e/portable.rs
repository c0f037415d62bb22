use remuda_harness::eventually;

use super::{failover::replace_owner, *};

#[tokio::test]
async fn another_node_gets_the_files_whole_and_the_agent_hears_of_missing_caches() {
    let (mut cluster, session) = started(plan()).await;
    session.put("uploaded.bin", vec![7; 3 << 20]).await;
    let make = "git init -q; echo '*.log' >.gitignore; git add .gitignore; git commit -qm First; echo x >ignored.log; \
        mkdir -p empty locked node_modules/a; touch node_modules/a/b locked/c $'odd\\xff\\nname'; chmod 555 locked; \
        echo '#!/bin/sh' >run; chmod 750 run; ln -s /etc/passwd absolute; ln -s nowhere dangling";
    let look = "git log --format=%s; git status --short -uno; find . -path ./node_modules -prune -o -path ./.git -prune -o -printf '%p %y %m %l\\n' | sort; \
        find . -path ./node_modules -prune -o -path ./.git -prune -o -type f -printf '%T@ ' -exec md5sum {} \\; | sort";
    session.bash(make).await;
    let before = session.bash(look).await;
    replace_owner(&mut cluster, &session).await;
    assert_eq!(session.bash(look).await, before);
    assert_eq!(
        session.bash("ls node_modules 2>/dev/null; echo more >>run && touch empty/new && echo writable").await,
        "writable\n"
    );
    let notices: Vec<_> = session
        .follow()
        .await
        .texts("user/message")
        .into_iter()
        .filter(|text| text.starts_with("<workspace-restored>"))
        .collect();
    assert!(notices.len() == 1 && notices[0].contains("\nnode_modules\n"), "{notices:?}");
    cluster.finish().await;
}

#[tokio::test]
async fn what_a_running_job_has_written_survives_its_node() {
    let (mut cluster, session) = started(plan()).await;
    let mut tab = session.follow().await;
    session.tools(&[jobs::in_background("echo progress >file; sleep 600")]).await;
    tab.nth(1, "workspace/saved").await;
    replace_owner(&mut cluster, &session).await;
    assert_eq!(session.get("file").await, b"progress\n");
    cluster.finish().await;
}

#[tokio::test]
async fn unused_copies_and_uncommitted_checkpoints_are_collected() {
    let plan = plan().set("REMUDA_IDLE_UNLOAD", "100ms").set("REMUDA_KEEP_WORKSPACES", "100ms");
    let (cluster, session) = started(plan).await;
    let watching = session.follow().await;
    session.bash("echo one >file").await;
    session.bash("echo two >file").await;
    let committed = cluster.blobs.objects(&session.id);
    // What a node leaves that dies between a save and its commit. MinIO keeps the times of objects to itself.
    let stray = committed
        .iter()
        .find(|(path, _)| path.parent().unwrap().ends_with("packs"))
        .map(|(path, _)| path.with_file_name("stray"));
    for path in stray.iter().chain(committed.iter().map(|(path, _)| path)) {
        std::fs::File::options()
            .create(true)
            .append(true)
            .open(path)
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH)
            .unwrap();
    }
    drop(watching);
    let copy = cluster.dir.path().join("host-0/workspaces").join(&session.id);
    eventually("the collection", async || {
        (!copy.exists() && !stray.as_ref().is_some_and(|path| path.exists())).then_some(())
    })
    .await;
    assert_eq!(cluster.blobs.objects(&session.id).len(), committed.len());
    assert_eq!(session.get("file").await, b"two\n");
    assert_eq!(session.call("workspace/diff", json!({"turn": 1})).await["files"][0]["patch"], "@@ -0,0 +1 @@\n+one\n");
    cluster.finish().await;
}
