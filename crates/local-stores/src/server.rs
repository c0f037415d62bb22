//! One server process.

use std::{
    convert::Infallible,
    fs::File,
    net::{Ipv4Addr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal};
use tokio::{
    process::{Child, Command},
    time::Instant,
};

/// Long enough for Postgres to replay its log after a crash.
const START_TIMEOUT: Duration = Duration::from_secs(120);
const RESTART_PAUSE: Duration = Duration::from_millis(200);

pub struct Server {
    child: Child,
    name: &'static str,
    log: PathBuf,
}

/// A port that the kernel gives to nobody else for a minute, though a server that asks for it by number gets it.
pub fn free_port() -> Result<u16> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let (address, _client) = (listener.local_addr()?, TcpStream::connect(listener.local_addr()?)?);
    // The side that closes first stays in TIME_WAIT.
    drop(listener.accept()?);
    Ok(address.port())
}

impl Server {
    /// Starts `command` and waits for `ready` in its output, which goes to `log`.
    pub(crate) async fn start(name: &'static str, mut command: Command, log: &Path, ready: &str) -> Result<Self> {
        let output = File::create(log).with_context(|| format!("cannot write {}", log.display()))?;
        // In its own group, Ctrl-C does not reach it before the processes that use it have stopped.
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).process_group(0);
        let child = command.spawn().with_context(|| format!("cannot start {name}"))?;
        let mut server = Self { child, name, log: log.to_owned() };
        let deadline = Instant::now() + START_TIMEOUT;
        while !server.output().contains(ready) {
            if server.child.try_wait()?.is_some() || Instant::now() > deadline {
                bail!("{name} did not start:\n{}", server.output().trim_end());
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(server)
    }

    fn output(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    pub fn pid(&self) -> Option<u32> {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        if let Some(pid) = self.pid().and_then(|pid| Pid::from_raw(pid as i32)) {
            // It can only have exited already.
            let _ = rustix::process::kill_process(pid, signal);
        }
    }

    pub async fn wait(&mut self) -> Result<ExitStatus> {
        Ok(self.child.wait().await?)
    }

    /// Starts the server again whenever it ends. Resolves only if that fails.
    pub async fn keep_running(&mut self, start: impl AsyncFn() -> Result<Self>) -> Result<Infallible> {
        loop {
            let (status, kept) = (self.wait().await?, self.log.with_extension("old.log"));
            std::fs::rename(&self.log, &kept)?;
            tracing::warn!("{} stopped ({status}), and is started again; see {}", self.name, kept.display());
            tokio::time::sleep(RESTART_PAUSE).await;
            *self = start().await?;
        }
    }

    /// Both servers take SIGINT as a prompt, clean shutdown.
    pub async fn stop(&mut self) -> Result<ExitStatus> {
        self.signal(Signal::INT);
        self.wait().await
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.signal(Signal::INT);
    }
}

pub(crate) fn on_path(program: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|dir| dir.join(program)).find(|path| path.is_file())
}
