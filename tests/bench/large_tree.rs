//! A workspace of 50,000 files: search, checkpoint and restore, beside ripgrep and tar.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use remuda_harness::Signal;
use serde_json::json;
use tokio::process::Command;

use crate::measure::{Samples, report, tool_times};

const FILES: usize = 50_000;
const TRIALS: usize = 30;

/// Source-like files of uneven size, about 3 KB on average, in directories of 25.
fn plant(root: &Path) {
    let mut random = fastrand::Rng::with_seed(1);
    let words: Vec<String> =
        (0..2000).map(|_| (0..random.usize(2..10)).map(|_| random.lowercase()).collect()).collect();
    for index in 0..FILES {
        let dir = root.join(format!("pkg{}/mod{}", index / 1000, index / 25));
        std::fs::create_dir_all(&dir).unwrap();
        let lines = 5 + random.usize(..20) * random.usize(..20);
        let mut word = || &words[random.usize(..words.len())];
        let text: String = (0..lines).map(|_| format!("    let {} = {}({});\n", word(), word(), word())).collect();
        std::fs::write(
            dir.join(format!("file{index}.rs")),
            format!("// version 0{}\n{text}", if index % 997 == 0 { " needle_42" } else { "" }),
        )
        .unwrap();
    }
}

async fn timed(dir: &Path, program: &str, arguments: &[&str]) -> Duration {
    let began = Instant::now();
    assert!(Command::new(program).args(arguments).current_dir(dir).output().await.unwrap().status.success());
    began.elapsed()
}

fn compare(what: &str, ours: &Samples, peer: &str, theirs: &Samples) {
    report(what, ours);
    report(peer, theirs);
    let ratio = |share| ours.quantile(share).div_duration_f64(theirs.quantile(share));
    report("ratio", format!("{:.2} at the median, {:.2} at p99", ratio(0.5), ratio(0.99)));
}

pub async fn run() {
    let mut cluster = crate::plan().start().await;
    let (scratch, session) = (cluster.dir.path().to_owned(), cluster.ann().await.create(json!({})).await);
    plant(&scratch.join("tree"));
    timed(&scratch, "sh", &["-c", "tar cf tree.tar -C tree . && gzip -1k tree.tar && rm -r tree"]).await;
    session.put("tree.tgz", std::fs::read(scratch.join("tree.tar.gz")).unwrap()).await;
    session.bash("tar xf tree.tgz && rm tree.tgz").await;
    let work = scratch.join(format!("host-0/workspaces/{}/work", session.id));
    timed(&scratch, "sync", &[]).await;

    let last = async |cluster: &remuda_harness::Cluster| {
        Samples(tool_times(&cluster.log(&session.id).await).0.into_iter().rev().take(TRIALS).collect())
    };
    for pattern in [r"needle_\d+", r"let \w+ = a"] {
        let mut ripgrep = Samples::default();
        for _ in 0..TRIALS {
            assert!(!session.tool("grep", json!({"pattern": pattern})).await.starts_with("Found 0"));
            ripgrep.0.push(timed(&work, "rg", &["--hidden", "-n", pattern, "."]).await);
        }
        compare(&format!("grep for {pattern}"), &last(&cluster).await, "ripgrep", &ripgrep);
    }

    let stored = |cluster: &remuda_harness::Cluster| {
        cluster.blobs.objects(&session.id).iter().map(|(_, bytes)| bytes).sum::<u64>()
    };
    let (before, mut edited) = (stored(&cluster), 0);
    for trial in 0..TRIALS {
        let path = format!("pkg{trial}/mod{}/file{}.rs", trial * 40, trial * 1000);
        assert!(
            session
                .tool("edit", json!({"file_path": path, "old_string": "version 0", "new_string": "version 1"}))
                .await
                .starts_with("Edited")
        );
        edited += work.join(path).metadata().unwrap().len();
    }
    report("an edit with its checkpoint", last(&cluster).await);
    report(
        "uploaded per edit",
        format!("{} bytes, for a file of {}", (stored(&cluster) - before) / TRIALS as u64, edited / TRIALS as u64),
    );

    // Nothing is deleted between trials: ext4 is slow to reuse inodes that were just freed.
    let (mut restores, mut unpacks) = (Samples::default(), Samples::default());
    for trial in 0..TRIALS {
        cluster.hosts[trial].stop(Signal::TERM).await;
        cluster.add_host(&[]).await;
        session.follow().await;
        timed(&scratch, "sync", &[]).await;
        let began = Instant::now();
        assert_eq!(session.call("workspace/list", json!({})).await["entries"].as_array().unwrap().len(), FILES / 1000);
        restores.0.push(began.elapsed());
        timed(&scratch, "sh", &["-c", &format!("mkdir unpacked-{trial} && sync")]).await;
        unpacks.0.push(timed(&scratch.join(format!("unpacked-{trial}")), "tar", &["xf", "../tree.tar"]).await);
    }
    compare("a restore on another node", &restores, "unpacking its tar, which is not compressed", &unpacks);
    cluster.finish().await;
}
