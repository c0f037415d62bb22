//! The two steps of a sandbox's start that need a process of their own. The binary runs itself for each: once before
//! bubblewrap, to give up root, and once inside, to hand the host a listener in the sandbox's network.

use std::{
    convert::Infallible,
    ffi::OsString,
    io::{self, IoSlice, Read},
    mem::MaybeUninit,
    net::TcpListener,
    os::{
        fd::{AsFd, AsRawFd, RawFd},
        unix::process::CommandExt,
    },
    process::{Command, Stdio},
};

use rustix::{
    fs::{Mode, OFlags},
    mount::{MountPropagationFlags, mount_bind, mount_change},
    net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags},
    process::{Resource, Rlimit, setrlimit},
};

pub(super) const OUTER: &str = "__sandbox-outer";
pub(super) const INNER: &str = "__sandbox-inner";
/// Stands for this binary among bubblewrap's arguments.
pub(super) const SELF: &str = "__sandbox-self";
/// Where a root host shows the session's directory, whose real path the unprivileged user may be unable to walk.
pub(super) const STAGE: &str = "/tmp";
/// An uncommon port, since programs in the sandbox may want the common ones.
pub(super) const PROXY: &str = "127.0.0.1:31280";
const OPEN_FILES: u64 = 8192;
const NICENESS: i32 = 10;

/// Call it first in `main`. It returns only if this process is not a helper.
pub fn take_over() {
    let mut arguments = std::env::args_os().skip(1);
    let Err(error) = match arguments.next() {
        Some(step) if step == OUTER => outer(arguments),
        Some(step) if step == INNER => inner(arguments),
        _ => return,
    };
    eprintln!("{error}");
    std::process::exit(125);
}

fn next<T: std::str::FromStr>(arguments: &mut impl Iterator<Item = OsString>) -> io::Result<T> {
    arguments
        .next()
        .and_then(|argument| argument.to_str()?.parse().ok())
        .ok_or_else(|| io::Error::other("bad arguments"))
}

/// Takes the session's directory, the user and group to become (0 to stay), and bubblewrap's command line.
fn outer(mut arguments: impl Iterator<Item = OsString>) -> io::Result<Infallible> {
    let dir = arguments.next().unwrap_or_default();
    let (uid, gid): (u32, u32) = (next(&mut arguments)?, next(&mut arguments)?);
    // No terminal to write to, and a group that the host can kill at any point of the start.
    rustix::process::setsid()?;
    // Under pressure, the kernel takes a command before the node.
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    let _ = rustix::process::nice(NICENESS);
    // Left open across exec: the binary's path does not exist inside.
    let binary = rustix::fs::open("/proc/self/exe", OFlags::PATH, Mode::empty())?;
    let own = [format!("/proc/self/fd/{}", binary.as_raw_fd()), INNER.to_owned(), binary.as_raw_fd().to_string()];

    let mut bwrap = Command::new(arguments.next().unwrap_or_default());
    bwrap.args(
        arguments
            .flat_map(|argument| if argument == SELF { own.iter().map(Into::into).collect() } else { vec![argument] }),
    );
    if uid != 0 {
        nix::sched::unshare(nix::sched::CloneFlags::CLONE_NEWNS).map_err(|error| {
            io::Error::other(format!("no mount namespace for root ({error}); run the host as an ordinary user"))
        })?;
        mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
        mount_bind(dir, STAGE)?;
        bwrap.uid(uid).gid(gid);
    }
    Err(bwrap.exec())
}

/// Takes the binary's descriptor, the limits on processes and file size, and the command. Its input is a socket to the host.
fn inner(mut arguments: impl Iterator<Item = OsString>) -> io::Result<Infallible> {
    nix::unistd::close(next::<RawFd>(&mut arguments)?)?;
    // So that `kill 0` reaches only the command's own processes.
    rustix::process::setsid()?;
    let (processes, file_bytes) = (next(&mut arguments)?, next(&mut arguments)?);
    for (resource, most) in [
        (Resource::Nproc, processes),
        (Resource::Fsize, file_bytes),
        (Resource::Nofile, OPEN_FILES),
        (Resource::Core, 0),
    ] {
        let most = Some(rustix::process::getrlimit(resource).maximum.map_or(most, |hard| hard.min(most)));
        setrlimit(resource, Rlimit { current: most, maximum: most })?;
    }

    let listener = TcpListener::bind(PROXY)?;
    let (descriptors, mut space) = ([listener.as_fd()], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    rustix::net::sendmsg(io::stdin(), &[IoSlice::new(b"!")], &mut control, SendFlags::empty())?;
    // The command starts only if the host is still there to watch it.
    io::stdin().read_exact(&mut [0])?;
    Err(Command::new(arguments.next().unwrap_or_default()).args(arguments).stdin(Stdio::null()).exec())
}
