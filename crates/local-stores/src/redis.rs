//! A Redis that keeps nothing on disk.

use std::{fs::OpenOptions, io::Write, os::unix::fs::OpenOptionsExt, path::PathBuf};

use anyhow::{Context, Result};
use tokio::process::Command;

use crate::server::{Server, on_path};

pub struct Redis {
    /// Holds its configuration and its log.
    pub dir: PathBuf,
    pub port: u16,
    pub password: String,
}

impl Redis {
    pub fn url(&self) -> String {
        format!("redis://:{}@127.0.0.1:{}", self.password, self.port)
    }

    pub async fn start(&self) -> Result<Server> {
        let program = on_path("redis-server").or_else(|| on_path("valkey-server"));
        let program = program.context("redis-server is not installed; `./run` installs it")?;
        // A file, because any local user can read a command line.
        let config = self.dir.join("redis.conf");
        let mut file = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&config)?;
        writeln!(file, "bind 127.0.0.1\nport {}\nrequirepass {}\nsave \"\"", self.port, self.password)?;
        let mut command = Command::new("setpriv");
        command.args(["--pdeathsig", "INT", "--"]).arg(program).arg("./redis.conf").current_dir(&self.dir);
        Server::start("Redis", command, &self.dir.join("redis.log"), "eady to accept connections").await
    }
}
