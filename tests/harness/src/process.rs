//! One running `remuda` process, and what it has logged.

use std::{
    fs,
    path::Path,
    process::{ExitStatus, Stdio},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use rustix::process::{Pid, Signal};
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, BufReader},
    process::{Child, Command},
};

use crate::{eventually, soon};

pub struct Process {
    child: Child,
    pub pid: u32,
    output: Arc<Mutex<Vec<String>>>,
}

impl Process {
    /// The binary with nothing of the environment that the tests run in. It dies with the test.
    pub fn command(binary: &Path) -> Command {
        let mut command = Command::new("setpriv");
        command.args(["--pdeathsig", "KILL", "--"]).arg(binary).kill_on_drop(true).stdin(Stdio::null());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command
    }

    pub fn spawn(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let output = Arc::<Mutex<Vec<String>>>::default();
        let pipes: [Box<dyn AsyncRead + Send + Unpin>; 2] =
            [Box::new(child.stdout.take().unwrap()), Box::new(child.stderr.take().unwrap())];
        for pipe in pipes {
            let (mut lines, output) = (BufReader::new(pipe).lines(), output.clone());
            tokio::spawn(async move {
                while let Ok(Some(line)) = lines.next_line().await {
                    output.lock().push(line);
                }
            });
        }
        Self { pid: child.id().unwrap(), child, output }
    }

    pub fn output(&self) -> Vec<String> {
        self.output.lock().clone()
    }

    /// Waits for a line that holds `text`.
    pub async fn line(&mut self, text: &str) -> String {
        eventually(text, async || {
            let found = self.output().into_iter().find(|line| line.contains(text));
            assert!(found.is_some() || self.is_running(), "it ended before {text:?}: {:#?}", self.output());
            found
        })
        .await
    }

    /// A field of the first JSON log line with this message.
    pub async fn logged(&mut self, message: &str, field: &str) -> String {
        serde_json::from_str::<Value>(&self.line(message).await).unwrap()[field].as_str().unwrap().to_owned()
    }

    pub async fn ops(&mut self, path: &str) -> reqwest::Response {
        reqwest::get(format!("http://{}{path}", self.logged("serving probes", "address").await)).await.unwrap()
    }

    pub async fn ready(&mut self) {
        eventually("a node to be ready", async || self.ops("/readyz").await.status().is_success().then_some(())).await;
    }

    /// The sum of a metric over its labels.
    pub async fn metric(&mut self, name: &str) -> f64 {
        let text = self.ops("/metrics").await.text().await.unwrap();
        let samples = text.lines().filter(|line| line.split(['{', ' ']).next() == Some(name));
        samples.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
    }

    pub fn descendants(&self) -> Vec<u32> {
        let (mut all, mut next) = (children(self.pid), 0);
        while let Some(&pid) = all.get(next) {
            all.extend(children(pid));
            next += 1;
        }
        all
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn signal(&mut self, signal: Signal) {
        if self.is_running() {
            rustix::process::kill_process(Pid::from_raw(self.pid as i32).unwrap(), signal).unwrap();
        }
    }

    pub async fn stop(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.exit().await
    }

    pub async fn exit(&mut self) -> ExitStatus {
        soon("a process to exit", self.child.wait()).await.unwrap()
    }
}

fn children(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    lists.flat_map(|list| list.split_whitespace().map(|child| child.parse().unwrap()).collect::<Vec<_>>()).collect()
}

/// The CPU time of a process with all its descendants, living and reaped.
pub fn cpu_time(pid: u32) -> Duration {
    let Ok(stat) = fs::read_to_string(format!("/proc/{pid}/stat")) else { return Duration::ZERO };
    let fields = stat.rsplit_once(") ").unwrap().1.split(' ');
    let ticks: u64 = fields.skip(11).take(4).map(|field| field.parse::<u64>().unwrap()).sum();
    let own = Duration::from_secs_f64(ticks as f64 / rustix::param::clock_ticks_per_second() as f64);
    own + children(pid).into_iter().map(cpu_time).sum()
}

pub fn resident_bytes(pid: u32) -> u64 {
    let statm = fs::read_to_string(format!("/proc/{pid}/statm")).unwrap();
    statm.split(' ').nth(1).unwrap().parse::<u64>().unwrap() * rustix::param::page_size() as u64
}
