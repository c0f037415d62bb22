//! The stores that a production cluster has and the plain test run does not. `TEST_MINIO` and `TEST_PGBOUNCER` name
//! the programs, and every cluster then uses them.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use remuda_local_stores::free_port;

use crate::{Process, Signal, eventually};

const KEY: &str = "for-tests";

/// A directory, or MinIO on that directory.
pub struct BlobServer {
    dir: PathBuf,
    minio: Option<(u16, Process)>,
}

async fn minio(dir: &Path, port: u16) -> Option<(u16, Process)> {
    let mut command = Process::command(std::env::var_os("TEST_MINIO")?.as_ref());
    fs::create_dir_all(dir.join("bucket")).unwrap();
    command.args(["server", "--quiet", "--address", &format!("127.0.0.1:{port}")]).arg(dir).env("HOME", dir.parent()?);
    command.envs([
        ("MINIO_UPDATE", "off"),
        ("MINIO_BROWSER", "off"),
        ("MINIO_ROOT_USER", KEY),
        ("MINIO_ROOT_PASSWORD", KEY),
    ]);
    let (process, health) = (Process::spawn(command), format!("http://127.0.0.1:{port}/minio/health/cluster"));
    eventually("MinIO", async || reqwest::get(&health).await.ok().filter(|answer| answer.status().is_success())).await;
    Some((port, process))
}

impl BlobServer {
    pub(crate) async fn start(parent: &Path) -> Self {
        let dir = parent.join("blobs");
        Self { minio: minio(&dir, free_port().unwrap()).await, dir }
    }

    pub(crate) fn env(&self) -> Vec<(&'static str, String)> {
        let Some((port, _)) = self.minio else {
            return vec![("REMUDA_BLOB_URL", format!("file://{}", self.dir.display()))];
        };
        let fixed = [
            ("REMUDA_BLOB_URL", "s3://bucket/team"),
            ("AWS_ALLOW_HTTP", "true"),
            ("AWS_ACCESS_KEY_ID", KEY),
            ("AWS_SECRET_ACCESS_KEY", KEY),
        ];
        fixed
            .into_iter()
            .map(|(name, value)| (name, value.to_owned()))
            .chain([("AWS_ENDPOINT", format!("http://127.0.0.1:{port}"))])
            .collect()
    }

    /// A directory is made to look unmounted by its marker alone, since moving it would lose the writes under way.
    pub async fn stop(&mut self) {
        match &mut self.minio {
            Some((_, process)) => drop(process.stop(Signal::KILL).await),
            None => fs::remove_file(self.dir.join("remuda-blobs")).unwrap(),
        }
    }

    pub async fn resume(&mut self) {
        match self.minio {
            Some((port, _)) => self.minio = minio(&self.dir, port).await,
            None => fs::write(self.dir.join("remuda-blobs"), "").unwrap(),
        }
    }

    /// The files on disk that hold a session's objects, with their sizes.
    pub fn objects(&self, session: &str) -> Vec<(PathBuf, u64)> {
        let root = if self.minio.is_some() { self.dir.join("bucket/team") } else { self.dir.clone() };
        let (mut files, mut pending) = (Vec::new(), vec![root.join("sessions").join(session)]);
        while let Some(path) = pending.pop() {
            pending.extend(fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path()));
            files.extend(path.metadata().ok().filter(fs::Metadata::is_file).map(|meta| (path, meta.len())));
        }
        files
    }
}

/// PgBouncer in transaction mode, with fewer connections than the nodes open, so that they really share them.
pub(crate) async fn pooler(dir: &Path, postgres: u16, password: &str) -> Option<(u16, Process)> {
    let (program, port) = (std::env::var_os("TEST_PGBOUNCER")?, free_port().unwrap());
    // It refuses to run as root.
    let is_root = rustix::process::geteuid().is_root();
    let home = dir.join("pgbouncer");
    fs::create_dir(&home).unwrap();
    fs::set_permissions(dir, PermissionsExt::from_mode(0o711)).unwrap();
    fs::write(home.join("users"), format!("\"remuda\" \"{password}\"\n")).unwrap();
    let settings = format!(
        "[databases]\n* = host=127.0.0.1 port={postgres}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
         unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = {}/users\npool_mode = transaction\n\
         default_pool_size = 6\nmax_client_conn = 500\nmax_prepared_statements = 200\nserver_login_retry = 1\n",
        home.display()
    );
    fs::write(home.join("settings.ini"), settings).unwrap();
    let mut command = Process::command(program.as_ref());
    command.arg(home.join("settings.ini"));
    if is_root {
        command.uid(65534).gid(65534);
    }
    let mut process = Process::spawn(command);
    process.line("process up").await;
    Some((port, process))
}
