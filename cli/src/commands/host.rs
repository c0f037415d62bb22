//! `remuda host`.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail};
use clap::Args;
use remuda_host_node::Timing;
use tokio::sync::watch;

use super::data_dir::DataDir;
use crate::{
    ops,
    settings::{Cluster, HOW_TO_SET, Listen, ModelSettings, duration},
    telemetry::Logging,
};

#[derive(Args)]
pub struct Host {
    /// Where gateways and other host nodes connect
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7430")]
    listen: Listen,
    /// The host:port at which they reach this node [default: --listen]
    #[arg(long, value_name = "ADDR", value_parser = advertised)]
    advertise: Option<String>,
    /// Where /healthz, /readyz and /metrics are served
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7431")]
    ops_listen: Listen,
    /// This node's own directory; nothing in it needs a backup
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// On SIGTERM, how long running steps may take to finish
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = duration)]
    drain_grace: Duration,
    #[command(flatten)]
    cluster: Cluster,
    #[command(flatten)]
    agents: Agents,
    #[command(flatten)]
    pub logging: Logging,
}

/// How sessions are run, here and under `up`.
#[derive(Args)]
pub struct Agents {
    /// How long a reply's tokens are merged before they are sent; longer costs less CPU
    #[arg(long, value_name = "TIME", default_value = "40ms", value_parser = duration)]
    tick: Duration,
    /// How long a session with no work and no watcher stays loaded
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration)]
    idle_unload: Duration,
    #[command(flatten)]
    pub model: ModelSettings,
}

impl Agents {
    pub fn timing(&self, grace: Duration) -> Timing {
        // A gateway needs a moment between loading a session and watching it.
        Timing { tick: self.tick, idle: self.idle_unload.max(Duration::from_millis(100)), grace }
    }
}

fn advertised(text: &str) -> Result<String, &'static str> {
    let authority = text.parse::<axum::http::uri::Authority>().ok().filter(|authority| authority.port().is_some());
    authority.map(|authority| authority.to_string()).ok_or("expected a host and a port, such as 10.0.0.7:7430")
}

impl Host {
    pub async fn run(self) -> Result<()> {
        let shutdown = super::shutdown_signal()?;
        if self.advertise.is_none() && self.listen.0.ip().is_unspecified() {
            bail!("--listen {} is no address that a peer can dial; set --advertise", self.listen.0);
        }
        let model = self.agents.model.resolve()?.with_context(|| format!("a host node needs a model: {HOW_TO_SET}"))?;
        let _data = DataDir::lock(self.data)?;
        let store = self.cluster.database.open().await?;
        let listener = self.listen.bind("--listen").await?;
        let ready = watch::Sender::new(false);
        ops::serve(&self.ops_listen, vec![ready.subscribe()]).await?;
        let options = remuda_host_node::Options {
            advertise: self.advertise.unwrap_or(listener.local_addr()?.to_string()),
            bus: self.cluster.redis_url,
            secret: self.cluster.secret,
            timing: self.agents.timing(self.drain_grace),
            listener,
            store,
            model,
            ready,
        };
        Ok(remuda_host_node::run(options, shutdown).await?)
    }
}
