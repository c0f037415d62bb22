//! A durable Postgres in a directory.

use std::{
    fs,
    os::unix::fs::{DirBuilderExt, MetadataExt, chown},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use tokio::process::Command;

use crate::server::{Server, on_path};

/// Postgres refuses to run as root, and another user may be unable to walk the path to its directory. So the
/// directory is opened first, and Postgres reaches it through that descriptor.
const HOME: &str = "/proc/self/fd/9";
const NOBODY: (u32, u32) = (65534, 65534);

pub struct Postgres {
    /// Gets `postgres/` and `postgres.log`.
    pub dir: PathBuf,
    pub port: u16,
    pub password: String,
}

impl Postgres {
    pub fn url(&self) -> String {
        format!("postgres://remuda:{}@127.0.0.1:{}/postgres?sslmode=disable", self.password, self.port)
    }

    fn home(&self) -> PathBuf {
        self.dir.join("postgres")
    }

    pub async fn start(&self) -> Result<Server> {
        let version = fs::read_to_string(self.home().join("data/PG_VERSION")).ok();
        let programs = programs(version.as_deref().map(str::trim))?;
        if version.is_none() {
            self.initialize(&programs).await?;
        }
        let mut tries = 0;
        loop {
            let mut command = self.command(&programs.join("postgres"))?;
            command.args(["-D", &format!("{HOME}/data"), "-h", "127.0.0.1", "-k", "", "-p", &self.port.to_string()]);
            // An error's detail can quote a row, and rows hold prompts.
            command.args(["-c", "log_error_verbosity=terse", "-c", "lc_messages=C"]);
            let log = self.dir.join("postgres.log");
            match Server::start("Postgres", command, &log, "ready to accept connections").await {
                // After a kill, the last server may need a moment to be gone.
                Err(error)
                    if tries < 100
                        && ["lock file", "shared memory block"].iter().any(|s| error.to_string().contains(s)) =>
                {
                    tries += 1;
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
                result => return result,
            }
        }
    }

    /// Builds the cluster beside its place and then moves it there, so that an interrupted run leaves no half.
    async fn initialize(&self, programs: &Path) -> Result<()> {
        let home = self.home();
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&home)?;
        let _ = fs::remove_dir_all(home.join("new"));
        fs::DirBuilder::new().mode(0o700).create(home.join("new"))?;
        fs::write(home.join("password"), &self.password)?;
        if rustix::process::geteuid().is_root() {
            let (uid, gid) = service_user().await;
            [home.join("password"), home.join("new"), home.clone()]
                .iter()
                .try_for_each(|path| chown(path, Some(uid), Some(gid)))?;
        }
        let mut command = self.command(&programs.join("initdb"))?;
        command.args(["-D", &format!("{HOME}/new"), "--pwfile", &format!("{HOME}/password"), "-U", "remuda"]);
        // Without a UTF-8 locale, Postgres cannot change the case of letters beyond ASCII.
        let output = command.args(["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C.UTF-8"]).output().await?;
        fs::remove_file(home.join("password"))?;
        if !output.status.success() {
            bail!("initdb failed:\n{}", String::from_utf8_lossy(&output.stderr).trim_end());
        }
        Ok(fs::rename(home.join("new"), home.join("data"))?)
    }

    fn command(&self, program: &Path) -> Result<Command> {
        let home = std::path::absolute(self.home())?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", r#"exec 9<"$0" && exec setpriv "$@""#]).arg(&home).current_dir("/");
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        if rustix::process::geteuid().is_root() {
            let owner = fs::metadata(&home)?;
            command
                .args([format!("--reuid={}", owner.uid()), format!("--regid={}", owner.gid())])
                .arg("--clear-groups");
        }
        command.args(["--pdeathsig", "INT", "--"]).arg(program);
        Ok(command)
    }
}

async fn service_user() -> (u32, u32) {
    let id = async |flag| {
        let output = Command::new("id").args([flag, "postgres"]).output().await.ok()?;
        String::from_utf8(output.stdout).ok()?.trim().parse().ok()
    };
    id("-u").await.zip(id("-g").await).unwrap_or(NOBODY)
}

/// Debian keeps the server's programs off the PATH, one directory for each major version. Existing data needs its own.
fn programs(major: Option<&str>) -> Result<PathBuf> {
    let debian = Path::new("/usr/lib/postgresql");
    let installed = fs::read_dir(debian).into_iter().flatten().flatten();
    let newest = installed
        .filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok())
        .filter(|version| major.is_none_or(|major| major == version.to_string()))
        .map(|version| (version, debian.join(format!("{version}/bin"))))
        .filter(|(_, dir)| dir.join("initdb").is_file())
        .max();
    let found = newest.map(|(_, dir)| dir).or_else(|| Some(on_path("initdb")?.parent()?.to_owned()));
    found.with_context(|| match major {
        Some(major) => format!("this data needs Postgres {major}, which is not installed"),
        None => "Postgres is not installed; `./run` installs it".to_owned(),
    })
}
