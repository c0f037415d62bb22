//! One command, from its start to the end of its last process.

use std::{
    io::{self, IoSliceMut},
    mem::MaybeUninit,
    os::{fd::OwnedFd, unix::process::ExitStatusExt},
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use remuda_proto::limits::{KIB, MIB};
use rustix::{
    net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags},
    process::{Pid, Signal},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, Interest},
    net::{TcpListener, UnixStream, unix::pipe},
    process::Child,
};
use tokio_util::sync::CancellationToken;

use super::{Command, Exit, Output, helper, watchdog};
use crate::Workspace;

/// Linux allows no longer argument.
const SCRIPT_BYTES: usize = 128 * KIB - 1;
/// The kernel stops forks a little past the limit, so that the watchdog sees it broken and says so.
const PROCESS_SLACK: u64 = 16;
const DRAIN_TIMEOUT: Duration = Duration::from_secs(5);

/// Killing the group kills the sandbox's first process, and the kernel then kills all others.
struct Group(Child, Option<Pid>);

impl Drop for Group {
    fn drop(&mut self) {
        // The child first, in case it has not made its group yet.
        let _ = self.0.start_kill();
        let _ = self.1.map(|group| rustix::process::kill_process_group(group, Signal::KILL));
    }
}

impl Workspace {
    /// When this returns, no process of the command is left. Dropping it kills them too.
    pub async fn run(self: &Arc<Self>, command: Command, output: &Output, stop: &CancellationToken) -> Exit {
        self.try_run(command, output, stop).await.unwrap_or_else(|error| Exit::NotStarted(error.to_string()))
    }

    async fn try_run(
        self: &Arc<Self>,
        command: Command,
        output: &Output,
        stop: &CancellationToken,
    ) -> io::Result<Exit> {
        if command.script.len() > SCRIPT_BYTES || command.script.contains('\0') {
            return Err(io::Error::other(format!("a command may have at most {SCRIPT_BYTES} bytes, and no NUL")));
        }
        let free = watchdog::free_space(self);
        let (mut group, mut control, mut printed) = self.spawn(&command)?;
        let pid = group.0.id().unwrap_or_default();
        let mut started = false;
        let serve = async {
            if let Some(listener) = receive_listener(&control).await
                && control.write_all(b"!").await.is_ok()
            {
                started = true;
                if let Some((egress, remote)) = &command.network {
                    egress.serve(listener, remote.clone()).await;
                }
            }
            std::future::pending().await
        };
        let mut copy =
            std::pin::pin!(futures_util::FutureExt::fuse(copy(&mut printed, output, self.sandbox.limits.output_bytes)));
        let exit = tokio::select! {
            status = group.0.wait() => {
                let status = status?;
                Exit::Code(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)))
            }
            Err(limit) = &mut copy => Exit::Limit(limit),
            limit = watchdog::watch(self, pid, &command) => Exit::Limit(limit),
            () = stop.cancelled() => Exit::Stopped,
            never = serve => never,
        };
        drop(group);
        // The pipe closes when the last process is gone.
        let drained = match futures_util::future::FusedFuture::is_terminated(&copy) {
            true => Ok(()),
            false => tokio::time::timeout(DRAIN_TIMEOUT, copy).await.unwrap_or(Ok(())),
        };
        self.account(free).await;
        match (exit, drained) {
            (Exit::Code(_), _) if !started => {
                Err(io::Error::other(String::from_utf8_lossy(&output.read(0, KIB as u64)?).trim().to_owned()))
            }
            (Exit::Code(_), Err(limit)) => Ok(Exit::Limit(limit)),
            (exit, _) => Ok(exit),
        }
    }

    /// Counts all that the disk has filled as this workspace's, which catches commands too short to be watched. Only
    /// when that passes the limit is the true size measured.
    async fn account(self: &Arc<Self>, free_before: u64) {
        let filled = free_before.saturating_sub(watchdog::free_space(self));
        if self.disk_bytes.fetch_add(filled, Ordering::Relaxed) + filled >= self.sandbox.limits.disk_bytes {
            let this = self.clone();
            // If this fails the high guess stands, and the next command is measured too.
            let _ = crate::blocking(move || this.measure()).await;
        }
    }

    fn spawn(&self, command: &Command) -> io::Result<(Group, UnixStream, pipe::Receiver)> {
        let sandbox = &self.sandbox;
        let bwrap = sandbox
            .bwrap
            .as_ref()
            .ok_or_else(|| io::Error::other("bubblewrap (bwrap) is not installed on this node"))?;
        let ((ours, theirs), (reader, writer)) = (std::os::unix::net::UnixStream::pair()?, io::pipe()?);
        let (uid, gid) = sandbox.owner.unwrap_or_default();
        // A full workspace still lets a command run, so that the agent can clean up, but not write much.
        let room = sandbox.limits.disk_bytes.saturating_sub(self.disk_bytes.load(Ordering::Relaxed));
        let file_bytes = if room == 0 { MIB as u64 } else { sandbox.limits.disk_bytes };

        let mut process = tokio::process::Command::new("/proc/self/exe");
        process.arg(helper::OUTER).arg(&self.dir).args([uid.to_string(), gid.to_string()]);
        process.arg(bwrap).args(sandbox.arguments(&self.dir, command)).arg(helper::SELF);
        process.args([(sandbox.limits.processes + PROCESS_SLACK).to_string(), file_bytes.to_string()]);
        process.args(["bash", "-c", &command.script, "bash"]).args(&command.arguments);
        // bubblewrap's own environment can be read from inside, at /proc/1/environ.
        process.env_clear().envs(sandbox.environment(command));
        let child = process.stdin(OwnedFd::from(theirs)).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        let group = child.id().and_then(|pid| Pid::from_raw(pid as i32));
        let group = Group(child, group);
        ours.set_nonblocking(true)?;
        Ok((group, UnixStream::from_std(ours)?, pipe::Receiver::from_owned_fd(reader.into())?))
    }
}

async fn receive_listener(control: &UnixStream) -> Option<TcpListener> {
    let receive = || {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut messages = RecvAncillaryBuffer::new(&mut space);
        rustix::net::recvmsg(control, &mut [IoSliceMut::new(&mut [0])], &mut messages, RecvFlags::CMSG_CLOEXEC)?;
        Ok(messages.drain().find_map(|message| {
            if let RecvAncillaryMessage::ScmRights(mut sent) = message { sent.next() } else { None }
        }))
    };
    let listener = std::net::TcpListener::from(control.async_io(Interest::READABLE, receive).await.ok()??);
    listener.set_nonblocking(true).ok()?;
    TcpListener::from_std(listener).ok()
}

/// The error says which limit ended it.
async fn copy(printed: &mut pipe::Receiver, output: &Output, most: u64) -> Result<(), String> {
    let mut buffer = vec![0; 64 * KIB];
    while let Ok(length @ 1..) = printed.read(&mut buffer).await {
        let room = (most - output.length()).min(length as u64) as usize;
        output.append(&buffer[..room]).map_err(|error| format!("its output cannot be stored: {error}"))?;
        if room < length {
            return Err(format!("it printed more than {} MiB", most >> 20));
        }
    }
    Ok(())
}
