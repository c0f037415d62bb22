//! `remuda up` as a child of the window.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{BufRead, BufReader},
    net::TcpListener,
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process};
use url::Url;

/// Dropping it stops the server, and waits until that has stopped its stores.
pub struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = kill_process(Pid::from_child(&self.0), Signal::TERM);
        let _ = self.0.wait();
    }
}

/// The one beside this program, or else the one on the `PATH`.
fn binary() -> PathBuf {
    std::env::current_exe()
        .map(|own| own.with_file_name("remuda"))
        .ok()
        .filter(|beside| beside.exists())
        .unwrap_or("remuda".into())
}

/// A program that a menu starts lacks what the person's shell sets, such as a model's key.
fn shell_variables() -> Vec<(OsString, OsString)> {
    let Some(shell) = std::env::var_os("SHELL") else { return Vec::new() };
    let printed = Command::new("setsid")
        .args(["timeout", "-s", "KILL", "5"])
        .arg(shell)
        .args(["-lic", "env -0 -i X=; env -0"])
        .output();
    let pair = |entry: &[u8]| {
        let at = entry.iter().position(|byte| *byte == b'=')?;
        Some((OsString::from_vec(entry[..at].into()), OsString::from_vec(entry[at + 1..].into())))
    };
    // What the shell's start-up prints ends at the first NUL.
    let all: Vec<_> = printed
        .map(|output| output.stdout)
        .unwrap_or_default()
        .split(|byte| *byte == 0)
        .skip(1)
        .filter_map(pair)
        .collect();
    all.into_iter().filter(|(name, _)| name == "PATH" || std::env::var_os(name).is_none()).collect()
}

/// The last one if that is free, since the page keeps its drafts and preferences by origin. With 0, `up` takes any.
fn wanted_port(remembered: &Path) -> u16 {
    let last = fs::read_to_string(remembered).ok().and_then(|text| text.parse().ok());
    last.filter(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap_or(0)
}

/// Returns a sign-in link. An `up` that runs already is used, and left running.
pub fn start(dir: &Path) -> Result<(Url, Option<Server>)> {
    let (variables, log, port) = (shell_variables(), dir.join("remuda.log"), dir.join("port"));
    let link = |line: &str| Url::parse(line.trim()).ok().filter(|url| url.query().is_some());
    let running = Command::new(binary())
        .args(["admin", "link", "--tenant=local", "--user=me@localhost"])
        .envs(variables.clone())
        .output();
    let running = running.context("cannot run `remuda`; install it, or put it beside this program")?;
    if let Some(url) = link(&String::from_utf8_lossy(&running.stdout)) {
        return Ok((url, None));
    }
    // It stops even if the window is killed.
    let mut command = Command::new("setpriv");
    command
        .args(["--pdeathsig", "TERM", "--"])
        .arg(binary())
        .args(["up", &format!("--listen=127.0.0.1:{}", wanted_port(&port))]);
    let mut server = Server(
        command.envs(variables).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(File::create(&log)?).spawn()?,
    );
    let printed = BufReader::new(server.0.stdout.as_mut().context("it has no output")?);
    match printed.lines().map_while(Result::ok).find_map(|line| link(&line)) {
        Some(url) => {
            fs::write(port, url.port().unwrap_or(0).to_string())?;
            Ok((url, Some(server)))
        }
        None => bail!("`remuda up` did not start. {}", fs::read_to_string(log)?.trim()),
    }
}
