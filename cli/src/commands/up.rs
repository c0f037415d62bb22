//! `remuda up`: a whole cluster in one process, beside its own Postgres and Redis.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use clap::Args;
use remuda_bus::Bus;
use remuda_local_stores::{Postgres, Redis, free_port};
use remuda_proto::{
    Secret,
    calls::{CredentialKind, TenantRole},
    grpc::NodeKey,
};
use remuda_scripted_model::{Keep, ScriptedModel};
use remuda_store::Store;
use tokio::{net::TcpListener, sync::watch};
use url::Url;

use super::{admin, data_dir::DataDir, gateway::DEFAULT_LISTEN};
use crate::{
    ops,
    settings::{AgentSettings, HOW_TO_SET, Listen, PeopleSettings, Plugins, blob_url, public_url},
    telemetry::Logging,
};

/// Written while `up` runs, so that other commands can join its cluster with `--config`.
const SETTINGS_FILE: &str = "remuda.toml";
const TENANT: &str = "local";
const USER: &str = "me@localhost";
const ANY_PORT: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

#[derive(Args)]
pub struct Up {
    /// Where everything is kept [default: ~/.local/share/remuda]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Where people and scripts connect
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_LISTEN)]
    listen: Listen,
    /// Where /healthz, /readyz and /metrics are served [default: nowhere]
    #[arg(long, value_name = "ADDR")]
    ops_listen: Option<Listen>,
    /// The address that people use, with any path prefix [default: from --listen]
    #[arg(long, value_name = "URL", value_parser = public_url)]
    public_url: Option<Url>,
    /// Where files and attachments are stored [default: in --data]
    #[arg(long, value_name = "URL", value_parser = blob_url)]
    blob_url: Option<Url>,
    #[command(flatten)]
    plugins: Plugins,
    #[command(flatten)]
    people: PeopleSettings,
    #[command(flatten)]
    agents: AgentSettings,
    #[command(flatten)]
    pub logging: Logging,
}

/// A setting of the `up` that runs in `data`, or else in the usual directory.
pub fn setting(data: Option<&Path>, key: &str) -> Option<String> {
    let data = data.map(Path::to_owned).or_else(|| DataDir::default_path().ok())?;
    let settings: toml::Table = std::fs::read_to_string(data.join(SETTINGS_FILE)).ok()?.parse().ok()?;
    Some(settings.get(key)?.as_str()?.to_owned())
}

fn own_url(mut address: SocketAddr) -> Result<Url> {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    Ok(format!("http://{address}/").parse()?)
}

impl Up {
    pub async fn run(self) -> Result<()> {
        let shutdown = super::shutdown_signal()?;
        let (models, scripted) = match self.agents.model.resolve()? {
            Some(models) => (models, None),
            None => {
                let scripted = ScriptedModel::start(ANY_PORT, Keep::Nothing).await?;
                (self.agents.model.scripted(&scripted.url())?, Some(scripted))
            }
        };
        let data = DataDir::lock(self.data.map_or_else(DataDir::default_path, Ok)?)?;
        let blob_url = self
            .blob_url
            .or_else(|| Url::from_directory_path(data.path.join("blobs")).ok())
            .context("bad value for --data")?;
        let (agents, plugins) = (self.agents.build(models, &data.path, &blob_url)?, self.plugins.read()?);
        let (listener, host_listener) = (self.listen.bind("--listen").await?, TcpListener::bind(ANY_PORT).await?);
        let url = self.public_url.map_or_else(|| own_url(listener.local_addr()?), Ok)?;
        let (limits, provider) = (self.people.limits(), self.people.provider(Some(&url))?);

        let (secret, password) = (data.secret("secret")?, data.secret("store-password")?);
        let postgres = Postgres { dir: data.path.clone(), port: free_port()?, password: password.clone() };
        let mut postgres_server = postgres.start().await?;
        let redis = Redis { dir: data.path.clone(), port: free_port()?, password };
        let mut redis_server = redis.start().await?;
        let (database_url, redis_url) = (postgres.url(), redis.url());
        let settings = format!(
            "database_url = {database_url:?}\nredis_url = {redis_url:?}\nsecret = {secret:?}\npublic_url = \"{url}\"\nblob_url = \"{blob_url}\"\n"
        );
        data.write(SETTINGS_FILE, &settings)?;

        let (store, bus) = (Store::connect(&database_url).await?, Bus::open(&redis_url)?);
        store.migrate().await?;
        let secret: Secret = secret.parse().map_err(anyhow::Error::msg).context("the kept secret is damaged")?;
        let link =
            store.grant(store.enrol(TENANT, USER, Some(TenantRole::Admin)).await?, CredentialKind::Link, None).await?;
        store.set_operator(USER, true).await?;
        let (host_ready, gateway_ready) = (watch::Sender::new(false), watch::Sender::new(false));
        let mut readiness = vec![(ops::HOST, host_ready.subscribe()), (ops::GATEWAY, gateway_ready.subscribe())];
        if let Some(listen) = &self.ops_listen {
            ops::serve(listen, readiness.clone()).await?;
        }
        let host = remuda_host_node::Options {
            advertise: host_listener.local_addr()?.to_string(),
            listener: host_listener,
            store: store.clone(),
            bus: bus.clone(),
            secret: secret.clone(),
            node_key: NodeKey::new(&secret),
            // There is no other node to hand over to. The next start goes on from the log.
            timing: self.agents.timing(Duration::ZERO),
            ready: host_ready,
            agents,
        };
        let (public_url, demo) = (Some(url.clone()), scripted.is_some());
        let gateway = remuda_gateway::Options {
            tls: None,
            node_key: NodeKey::new(&secret),
            limits,
            provider,
            listener,
            store,
            bus,
            secret,
            public_url,
            demo,
            plugins,
            spread: Duration::ZERO,
            ready: gateway_ready,
        };

        let announce = async {
            for (_, part) in &mut readiness {
                part.wait_for(|ready| *ready).await.ok()?;
            }
            if demo {
                println!("No model is set, so this is a demo with scripted replies. For a real one, {HOW_TO_SET}.");
            }
            println!("Remuda is up. This link signs you in once:\n\n    {}\n", admin::link(&url, &link));
            Some(())
        };
        let (host, gateway) = (remuda_host_node::run(host, shutdown.clone()), remuda_gateway::run(gateway, shutdown));
        let (host, gateway) = (tokio::spawn(host), tokio::spawn(gateway));
        let result = tokio::select! {
            (host, gateway, _) = async { tokio::join!(host, gateway, announce) } => gateway.and(host)?.map_err(Into::into),
            Err(failure) = postgres_server.keep_running(|| postgres.start()) => Err(failure),
            Err(failure) = redis_server.keep_running(|| redis.start()) => Err(failure),
        };
        let _ = std::fs::remove_file(data.path.join(SETTINGS_FILE));
        tokio::try_join!(postgres_server.stop(), redis_server.stop())?;
        result
    }
}
