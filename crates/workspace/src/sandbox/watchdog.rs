//! Holds a command to its limits by watching it. An address-space limit would break Node and the JVM.

use std::{
    fs,
    os::unix::fs::MetadataExt,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use remuda_egress::Egress;
use tokio::time::Instant;

use super::Command;
use crate::Workspace;

const INTERVAL: Duration = Duration::from_millis(100);
/// The clock stops while a connection waits for an approval, for this long at most.
const LONGEST_PAUSE: Duration = Duration::from_secs(30 * 60);
/// Walking the workspace is slow, so between these times it is done only if the disk has filled enough to matter.
const WALK_INTERVAL: Duration = Duration::from_secs(10);

/// Resolves with the limit that was broken.
pub async fn watch(workspace: &Arc<Workspace>, pid: u32, command: &Command) -> String {
    let (began, mut paused) = (Instant::now(), Duration::ZERO);
    let mut meter = Meter::new(workspace.clone(), pid);
    loop {
        let before = Instant::now();
        tokio::time::sleep(INTERVAL.min((command.timeout + paused).saturating_sub(began.elapsed()))).await;
        if command.network.as_ref().map(|(egress, _)| egress).is_some_and(Egress::is_asking) {
            paused = (paused + before.elapsed() + Duration::from_millis(1)).min(LONGEST_PAUSE);
        }
        if began.elapsed() >= command.timeout + paused {
            return format!("it ran longer than {:?}", command.timeout);
        }
        match tokio::task::spawn_blocking(move || meter.read().map(|()| meter)).await {
            Ok(Ok(same)) => meter = same,
            Ok(Err(limit)) => return limit,
            Err(_) => return "it could not be watched".to_owned(),
        }
    }
}

struct Meter {
    workspace: Arc<Workspace>,
    pid: u32,
    /// The workspace's size when the command began. One that is too large already may shrink, but not grow.
    first_size: Option<u64>,
    /// The last walk, and the free space of the whole disk at that time and at the start.
    walked: Option<Instant>,
    free_then: u64,
    free_at_start: u64,
}

/// Every descendant. An orphan is adopted by the sandbox's first process, so none escapes.
fn tree(pid: u32) -> (Vec<u32>, u64) {
    let (mut all, mut next, mut threads) = (vec![pid], 0, 0);
    while let Some(pid) = all.get(next) {
        for thread in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            all.extend(children.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
            threads += 1;
        }
        next += 1;
    }
    (all, threads)
}

/// The sum of some kilobyte counts in one of a process's files, in bytes.
fn sum_fields(pids: &[u32], file: &str, fields: &[&str]) -> u64 {
    let count = |line: &str| {
        let (name, value) = line.split_once(':')?;
        fields.contains(&name).then(|| value.trim().trim_end_matches(" kB").parse::<u64>().ok())?
    };
    let texts = pids.iter().filter_map(|pid| fs::read_to_string(format!("/proc/{pid}/{file}")).ok());
    texts.map(|text| text.lines().filter_map(count).sum::<u64>() * 1024).sum()
}

/// The bytes of open files that have no name: on the workspace's disk, and in memory.
fn nameless(pids: &[u32], disk: u64) -> (u64, u64) {
    let descriptors =
        pids.iter().flat_map(|pid| fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten());
    let files = descriptors
        .filter_map(|entry| fs::metadata(entry.path()).ok())
        .filter(|meta| meta.is_file() && meta.nlink() == 0);
    let distinct: std::collections::HashMap<_, _> =
        files.map(|meta| ((meta.dev(), meta.ino()), meta.blocks() * 512)).collect();
    let on =
        |same: bool| distinct.iter().filter(|((device, _), _)| (*device == disk) == same).map(|(_, bytes)| bytes).sum();
    (on(true), on(false))
}

impl Meter {
    fn new(workspace: Arc<Workspace>, pid: u32) -> Self {
        let free = free_space(&workspace);
        Self { workspace, pid, first_size: None, walked: None, free_then: free, free_at_start: free }
    }

    fn read(&mut self) -> Result<(), String> {
        let limits = self.workspace.sandbox.limits;
        let (pids, threads) = tree(self.pid);
        if threads > limits.processes {
            return Err(format!("it ran more than {} processes and threads", limits.processes));
        }
        let (on_disk, in_memory) = nameless(&pids, fs::metadata(&self.workspace.dir).map_or(0, |meta| meta.dev()));
        let over = |file, fields| sum_fields(&pids, file, fields) + in_memory > limits.memory_bytes;
        // The quick figure counts shared pages once for each process, so the slow one has the last word.
        if over("status", &["RssAnon", "RssShmem", "VmSwap"])
            && over("smaps_rollup", &["Pss_Anon", "Pss_Shmem", "SwapPss"])
        {
            return Err(format!("it used more than {} MiB of memory", limits.memory_bytes >> 20));
        }
        self.read_disk(on_disk, limits.disk_bytes)
    }

    fn read_disk(&mut self, nameless: u64, limit: u64) -> Result<(), String> {
        let (free, known) = (free_space(&self.workspace), self.workspace.disk_bytes.load(Ordering::Relaxed));
        let allowed = limit.max(*self.first_size.get_or_insert(known));
        let may_be_over = known + nameless + self.free_then.saturating_sub(free) > allowed;
        if may_be_over || self.walked.get_or_insert_with(Instant::now).elapsed() > WALK_INTERVAL {
            let (seen, some_hidden) =
                self.workspace.measure().map_err(|error| format!("its files cannot be measured: {error}"))?;
            (self.walked, self.free_then) = (Some(Instant::now()), free);
            let hidden = if some_hidden { self.free_at_start.saturating_sub(free) } else { 0 };
            if seen + nameless + hidden > allowed {
                return Err(format!("the workspace grew past {} MiB; delete some files", limit >> 20));
            }
        }
        Ok(())
    }
}

pub fn free_space(workspace: &Workspace) -> u64 {
    rustix::fs::statvfs(&workspace.dir).map_or(0, |disk| disk.f_bavail * disk.f_frsize)
}
