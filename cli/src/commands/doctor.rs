//! `remuda doctor`: tries each thing that a host node needs, for real, and says how to mend what fails.

use std::{
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use remuda_bus::Bus;
use remuda_model::{Model, Request};
use remuda_proto::{
    SessionId,
    message::{Block, Failure, Message, Role, Source},
};
use remuda_store::Store;
use remuda_workspace::{
    blobs::BlobStore,
    sandbox::{Command, Exit},
};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::up;
use crate::{
    settings::{AgentSettings, HOW_TO_SET, blob_url, database_url},
    table::inert,
};

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Args)]
pub struct Doctor {
    /// Postgres [default: that of the `remuda up` in --data, as for the next two]
    #[arg(long, value_name = "URL", value_parser = database_url)]
    database_url: Option<String>,
    /// Redis
    #[arg(long, value_name = "URL")]
    redis_url: Option<String>,
    /// The blob store
    #[arg(long, value_name = "URL", value_parser = blob_url)]
    blob_url: Option<Url>,
    /// The directory of a running `remuda up`, or of a host node
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    #[command(flatten)]
    agents: AgentSettings,
}

/// What failed, and how to mend it.
struct Finding(anyhow::Error, &'static str);

trait Mend<T> {
    fn mend(self, advice: &'static str) -> Result<T, Finding>;
}

impl<T, E: Into<anyhow::Error>> Mend<T> for Result<T, E> {
    fn mend(self, advice: &'static str) -> Result<T, Finding> {
        self.map_err(|error| Finding(error.into(), advice))
    }
}

/// Returns whether all is well.
async fn report(what: &str, check: impl Future<Output = Result<String, Finding>>) -> bool {
    let late = |_| Finding(anyhow!("no answer in {PATIENCE:?}"), "Look for a firewall or a NetworkPolicy in between.");
    let result = tokio::time::timeout(PATIENCE, check).await.map_err(late).flatten();
    match &result {
        Ok(found) => println!("ok    {what}: {}", inert(found)),
        Err(Finding(cause, advice)) => println!("FAIL  {what}: {}\n      {advice}", inert(&format!("{cause:#}"))),
    }
    result.is_ok()
}

impl Doctor {
    fn setting(&self, given: Option<impl ToString>, key: &str) -> Result<String, Finding> {
        let of_up = || up::setting(self.data.as_deref(), key).filter(|_| self.database_url.is_none());
        let found = given.map(|value| value.to_string()).or_else(of_up);
        found
            .with_context(|| format!("REMUDA_{} is not set", key.to_uppercase()))
            .mend("Set it, or start `remuda up` and name its --data.")
    }

    async fn postgres(&self) -> Result<String, Finding> {
        let store = Store::connect(&self.setting(self.database_url.as_ref(), "database_url")?).await;
        let store = store
            .mend("Check the host, port, user, password and sslmode in REMUDA_DATABASE_URL, and that Postgres runs.")?;
        store.check_schema().await.mend("The schema and this binary must agree; see docs/deploying.md on upgrades.")?;
        let began = Instant::now();
        let (version, durable) = store.server_facts().await.mend("Give the user the right to read the database.")?;
        if !durable {
            return Err(anyhow!("a crash can lose what was acknowledged"))
                .mend("Turn fsync and synchronous_commit on.");
        }
        Ok(format!("version {version}, answers in {:.1?}, and the schema fits", began.elapsed()))
    }

    async fn redis(&self) -> Result<String, Finding> {
        let advice = "Check REMUDA_REDIS_URL, and that its user may publish. SSL_CERT_FILE names a private CA.";
        Bus::open(&self.setting(self.redis_url.as_ref(), "redis_url")?).mend(advice)?.check().await.mend(advice)?;
        Ok("it takes messages".to_owned())
    }

    async fn blobs(&self) -> Result<String, Finding> {
        let advice = "Make the bucket or the directory, and allow reading, writing, listing and deleting. \
            For S3, set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and perhaps AWS_ENDPOINT.";
        let url = self.setting(self.blob_url.as_ref(), "blob_url")?.parse().mend(advice)?;
        let blobs = BlobStore::open(&url).mend(advice)?.of(SessionId::fresh());
        blobs.read(&blobs.add("doctor".into()).await.mend(advice)?).await.mend(advice)?;
        blobs.purge().await.mend(advice)?;
        Ok("an object was written, read and deleted".to_owned())
    }

    async fn sandbox(&self) -> Result<String, Finding> {
        let advice = "Install bubblewrap, bash and git, and allow unprivileged user namespaces; see docs/sandbox.md, and for \
            containers docs/deploying.md.";
        let scratch = || {
            let parent = self.data.clone().filter(|data| data.is_dir()).unwrap_or_else(std::env::temp_dir);
            tempfile::Builder::new().prefix("doctor-").permissions(PermissionsExt::from_mode(0o711)).tempdir_in(parent)
        };
        let scratch = scratch().mend("Let this user write to --data.")?;
        self.run_git(scratch.path()).await.mend(advice)
    }

    async fn run_git(&self, dir: &Path) -> Result<String> {
        let blobs =
            Url::from_directory_path(std::path::absolute(dir.join("blobs"))?).ok().context("bad value for --data")?;
        let (workspaces, session) = (self.agents.workspaces(dir, &blobs)?, SessionId::fresh());
        let workspace = workspaces.open(session, None).await?;
        let output = workspace.output()?;
        let exit = workspace.run(Command::new("git --version", PATIENCE), &output, &CancellationToken::new()).await;
        let printed = String::from_utf8_lossy(&output.read(0, 1000)?).trim().to_owned();
        match exit {
            Exit::Code(0) => Ok(format!("it ran {printed}")),
            Exit::Code(_) => bail!("{printed}"),
            other => bail!("{other}"),
        }
    }

    pub async fn run(self) -> Result<()> {
        let mut well = report("Postgres", self.postgres()).await;
        well &= report("Redis", self.redis()).await;
        well &= report("blob store", self.blobs()).await;
        match self.agents.model.resolve()? {
            Some(catalog) => {
                for model in catalog.all() {
                    well &= report(&format!("model {}", model.reference().model), ask(model)).await;
                }
            }
            None if self.database_url.is_none() => {
                println!("note  model: none is set, so `remuda up` is a demo; {HOW_TO_SET}")
            }
            None => well &= report("model", async { Err(anyhow!("none is set")).mend(HOW_TO_SET) }).await,
        }
        well &= report("sandbox", self.sandbox()).await;
        well.then_some(()).context("something needs mending")
    }
}

/// It stops at the first token, so it costs next to nothing.
async fn ask(model: &Model) -> Result<String, Finding> {
    let (message, began) =
        (Message::new(Role::User, vec![Block::text("Say ok.")], Source::of(Source::USER)), Instant::now());
    let (request, heard) =
        (Request { messages: vec![&message], tools: &[], images: Default::default() }, CancellationToken::new());
    let Some(Err(fault)) = heard.run_until_cancelled(model.complete(request, &mut |_| heard.cancel())).await else {
        return Ok(format!(
            "the first token came from {} in {:.0?}",
            model.url().host_str().unwrap_or_default(),
            began.elapsed()
        ));
    };
    let advice = match (fault.failure.code.as_str(), fault.failure.status) {
        (Failure::AUTH, _) => "Check the key (REMUDA_MODEL_KEY, or the provider's own variable).",
        ("QUOTA", _) | (_, Some(429)) => "Check the account's balance and limits at the provider.",
        (_, Some(400..500)) => {
            "Check REMUDA_MODEL, REMUDA_MODEL_API, and that REMUDA_MODEL_URL ends where the API begins, as in /v1."
        }
        _ => "Check REMUDA_MODEL_URL, and that this machine can reach it.",
    };
    Err(anyhow!("{}: {}", fault.failure.code, fault.failure.message)).mend(advice)
}
