//! Runs commands under bubblewrap: never as root, with only the workspace writable, and with no network but the proxy.

pub mod helper;
mod layout;
mod output;
mod run;
mod watchdog;

use std::{fmt, path::PathBuf, sync::Arc, time::Duration};

pub(crate) use layout::Sandbox;
pub use output::Output;
use remuda_egress::{Egress, Remote};

#[derive(Clone)]
pub struct Options {
    pub limits: Limits,
    /// Further directories of this machine that commands may read, such as toolchains. Each one's `bin` joins the PATH.
    pub mounts: Vec<PathBuf>,
    /// Directories of the node that stay out of sight even if they lie inside one that commands may read.
    pub hidden: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub memory_bytes: u64,
    /// Threads count too.
    pub processes: u64,
    /// The workspace with its home directory and `/tmp`.
    pub disk_bytes: u64,
    pub output_bytes: u64,
}

pub struct Command {
    /// For `bash -c`.
    pub script: String,
    pub arguments: Vec<String>,
    /// Relative to the workspace.
    pub workdir: PathBuf,
    pub timeout: Duration,
    pub writable: bool,
    pub network: Option<(Egress, Option<Arc<Remote>>)>,
}

impl Command {
    /// A command that can change no file of the workspace and reach nothing.
    pub fn new(script: &str, timeout: Duration) -> Self {
        Self {
            script: script.to_owned(),
            arguments: Vec::new(),
            workdir: PathBuf::new(),
            timeout,
            writable: false,
            network: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Exit {
    Code(i32),
    /// Somebody asked for it.
    Stopped,
    /// It broke the limit that is described.
    Limit(String),
    NotStarted(String),
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit code: {code}"),
            Self::Stopped => f.write_str("stopped"),
            Self::Limit(limit) => write!(f, "stopped: {limit}"),
            Self::NotStarted(reason) => write!(f, "not run, because the sandbox cannot start: {reason}"),
        }
    }
}
