//! A cluster of real processes.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
};

use remuda_local_stores::{Postgres, Redis, Server, free_port};
use remuda_proto::calls::CredentialKind;
use remuda_scripted_model::{Keep, ScriptedModel};
use remuda_store::Store;
use serde_json::Value;
use sqlx::PgPool;
use tempfile::TempDir;
use tokio::process::Command;

use crate::{
    Process, Proxy, Session, User, log_rules,
    substitutes::{self, BlobServer},
};

pub const SECRET: &str = "a secret for tests, long enough to pass";
const PASSWORD: &str = "for-tests";

#[derive(Clone)]
pub struct Plan {
    pub binary: PathBuf,
    pub hosts: usize,
    pub gateways: usize,
    /// Settings for every process, over the harness's own.
    pub env: Vec<(&'static str, String)>,
    pub keep: Keep,
}

pub struct Cluster {
    pub plan: Plan,
    pub model: ScriptedModel,
    /// In order of their start, stopped ones too.
    pub hosts: Vec<Process>,
    pub gateways: Vec<Process>,
    pub postgres: (Postgres, Server),
    pub redis: (Redis, Server),
    pub store: Store,
    pub blobs: BlobServer,
    pooler: Option<(u16, Process)>,
    pub sql: PgPool,
    allowed: Vec<&'static str>,
    finished: bool,
    pub dir: TempDir,
}

impl Plan {
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        Self { binary: binary.into(), hosts: 1, gateways: 1, env: Vec::new(), keep: Keep::Requests }
    }

    pub fn nodes(self, hosts: usize, gateways: usize) -> Self {
        Self { hosts, gateways, ..self }
    }

    pub fn set(mut self, variable: &'static str, value: impl ToString) -> Self {
        self.env.push((variable, value.to_string()));
        self
    }

    pub async fn start(self) -> Cluster {
        let dir = tempfile::Builder::new().prefix("remuda-test-").tempdir().unwrap();
        let postgres = Postgres { dir: dir.path().to_owned(), port: free_port().unwrap(), password: PASSWORD.into() };
        copy_empty_database(&self.binary, dir.path()).await;
        let postgres_server = postgres.start().await.unwrap();
        let redis = Redis { dir: dir.path().to_owned(), port: free_port().unwrap(), password: PASSWORD.into() };
        let redis_server = redis.start().await.unwrap();
        let store = Store::connect(&postgres.url()).await.unwrap();
        store.migrate().await.unwrap();
        let pooler = substitutes::pooler(dir.path(), postgres.port, PASSWORD).await;
        let mut cluster = Cluster {
            model: ScriptedModel::start(SocketAddr::from(([127, 0, 0, 1], 0)), self.keep).await.unwrap(),
            sql: sqlx::postgres::PgPoolOptions::new().max_connections(2).connect_lazy(&postgres.url()).unwrap(),
            postgres: (postgres, postgres_server),
            redis: (redis, redis_server),
            blobs: BlobServer::start(dir.path()).await,
            pooler,
            hosts: Vec::new(),
            gateways: Vec::new(),
            allowed: Vec::new(),
            finished: false,
            plan: self,
            store,
            dir,
        };
        for _ in 0..cluster.plan.hosts {
            cluster.add_host(&[]).await;
        }
        for _ in 0..cluster.plan.gateways {
            cluster.add_gateway(&[]).await;
        }
        cluster
    }
}

/// `initdb` takes far longer than a copy, so it runs once for each test process.
async fn copy_empty_database(binary: &Path, into: &Path) {
    static TEMPLATE: tokio::sync::OnceCell<PathBuf> = tokio::sync::OnceCell::const_new();
    let template = TEMPLATE.get_or_init(async || {
        let dir = binary.with_file_name("empty-postgres");
        std::fs::create_dir_all(&dir).unwrap();
        let lock = std::fs::File::create(dir.join("lock")).unwrap();
        lock.lock().unwrap();
        if !dir.join("done").exists() {
            let postgres = Postgres { dir: dir.clone(), port: free_port().unwrap(), password: PASSWORD.into() };
            postgres.start().await.unwrap().stop().await.unwrap();
            std::fs::write(dir.join("done"), "").unwrap();
        }
        dir.join("postgres")
    });
    assert!(Command::new("cp").arg("-a").arg(template.await).arg(into).status().await.unwrap().success());
}

impl Cluster {
    /// The binary, set up to join this cluster.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Process::command(&self.plan.binary);
        command.args(arguments).envs([
            ("REMUDA_DATABASE_URL", self.database_url(self.database_port()).as_str()),
            ("REMUDA_REDIS_URL", &self.redis.0.url()),
            ("REMUDA_SECRET", SECRET),
            ("REMUDA_MODEL_URL", &self.model.url()),
            ("REMUDA_MODEL", "scripted"),
            ("REMUDA_GENERATE_TITLES", "false"),
            ("REMUDA_LISTEN", "127.0.0.1:0"),
            ("REMUDA_OPS_LISTEN", "127.0.0.1:0"),
            ("REMUDA_LOG_FORMAT", "json"),
        ]);
        command.envs(self.blobs.env()).envs(self.plan.env.iter().cloned());
        command
    }

    fn database_port(&self) -> u16 {
        self.pooler.as_ref().map_or(self.postgres.0.port, |(port, _)| *port)
    }

    fn database_url(&self, port: u16) -> String {
        Postgres { port, dir: PathBuf::new(), password: PASSWORD.into() }.url()
    }

    /// A link to Postgres that can fail, and the flag that makes a node use it.
    pub async fn database_link(&self) -> (Proxy, String) {
        let link = Proxy::to(([127, 0, 0, 1], self.database_port()).into()).await;
        let flag = format!("--database-url={}", self.database_url(link.address.port()));
        (link, flag)
    }

    /// As a crash does, so that it recovers from its log.
    pub async fn crash_postgres(&mut self) {
        self.postgres.1.signal(crate::Signal::QUIT);
        self.postgres.1.wait().await.unwrap();
    }

    pub async fn start_postgres(&mut self) {
        self.postgres.1 = self.postgres.0.start().await.unwrap();
    }

    /// Does not wait for it to be ready.
    pub fn spawn_host(&mut self, data: usize, flags: &[&str]) -> usize {
        let mut command = self.command(&["host"]);
        command.args(flags).arg("--data").arg(self.dir.path().join(format!("host-{data}")));
        self.hosts.push(Process::spawn(command));
        self.hosts.len() - 1
    }

    pub fn spawn_gateway(&mut self, flags: &[&str]) -> usize {
        let mut command = self.command(&["gateway"]);
        command.args(flags);
        self.gateways.push(Process::spawn(command));
        self.gateways.len() - 1
    }

    /// Returns the new node's index. Its disk is empty.
    pub async fn add_host(&mut self, flags: &[&str]) -> usize {
        let index = self.spawn_host(self.hosts.len(), flags);
        self.hosts[index].ready().await;
        index
    }

    pub async fn add_gateway(&mut self, flags: &[&str]) -> usize {
        let index = self.spawn_gateway(flags);
        self.gateways[index].ready().await;
        index
    }

    pub async fn address(&mut self, gateway: usize) -> SocketAddr {
        self.gateways[gateway].logged("serving people", "address").await.parse().unwrap()
    }

    /// A person on the first gateway.
    pub async fn user(&mut self, tenant: &str, email: &str) -> User {
        let member = self.store.enrol(tenant, email, None).await.unwrap();
        User::new(self.address(0).await, self.store.grant(member, CredentialKind::Token, None).await.unwrap())
    }

    pub async fn admin(&mut self, tenant: &str, email: &str) -> User {
        self.store.enrol(tenant, email, Some(remuda_proto::calls::TenantRole::Admin)).await.unwrap();
        self.user(tenant, email).await
    }

    pub async fn ann(&mut self) -> User {
        self.user("acme", "ann@acme.example").await
    }

    /// The index of the host node that owns a session.
    pub async fn owner(&mut self, session: &Session) -> Option<usize> {
        let query = sqlx::query_scalar("SELECT owner_id::text FROM sessions WHERE id = $1::uuid").bind(&session.id);
        let owner: String = Option::flatten(query.fetch_optional(&self.sql).await.unwrap())?;
        let joined_as = |line: &String| line.contains("joined the cluster") && line.contains(&owner);
        self.hosts.iter().position(|host| host.output().iter().any(joined_as))
    }

    /// A session's events, as Postgres holds them.
    pub async fn log(&self, session: &str) -> Vec<Value> {
        let query =
            sqlx::query_scalar("SELECT body FROM events WHERE session_id = $1::uuid ORDER BY seq").bind(session);
        let bodies: Vec<Vec<u8>> = query.fetch_all(&self.sql).await.unwrap();
        bodies.iter().map(|body| serde_json::from_slice(body).unwrap()).collect()
    }

    /// Lets warnings that hold this text pass.
    pub fn allow(&mut self, warnings: &[&'static str]) {
        self.allowed.extend(warnings);
    }

    /// Every test ends with this. It checks each log against dsh's rules, and that no process logged a surprise.
    pub async fn finish(self) {
        let sessions: Vec<String> =
            sqlx::query_scalar("SELECT id::text FROM sessions").fetch_all(&self.sql).await.unwrap();
        for id in sessions {
            let header = self.store.load(remuda_proto::SessionId(id.parse().unwrap())).await.unwrap().unwrap().header;
            if let Err(broken) = log_rules::check(&serde_json::to_value(header).unwrap(), &self.log(&id).await) {
                panic!("the log of {id} breaks a rule: {broken}");
            }
        }
        for line in self.hosts.iter().chain(&self.gateways).flat_map(Process::output) {
            let expected = line.contains(r#""level":"INFO""#) || self.allowed.iter().any(|text| line.contains(text));
            assert!(expected, "a process logged: {line}");
            assert!(!line.contains("script:") && !line.contains(SECRET), "a prompt or a secret was logged: {line}");
        }
        self.abandon().await;
    }

    /// Stops everything and checks nothing.
    pub async fn abandon(mut self) {
        self.finished = true;
        self.hosts.iter_mut().chain(&mut self.gateways).for_each(|process| process.signal(crate::Signal::KILL));
        self.crash_postgres().await;
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for (index, process) in self.hosts.iter().chain(&self.gateways).enumerate() {
                process.output().iter().for_each(|line| eprintln!("process {index}: {line}"));
            }
        } else {
            assert!(self.finished, "end the test with `cluster.finish().await`");
        }
    }
}
