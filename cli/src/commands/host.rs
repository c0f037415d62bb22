//! `remuda host`.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail};
use clap::Args;
use tokio::sync::watch;
use url::Url;

use super::data_dir::DataDir;
use crate::{
    ops,
    settings::{AgentSettings, Cluster, HOW_TO_SET, Listen, blob_url, duration},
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
    /// Where files and attachments are stored, the same for every host node: file:///dir or s3://bucket/prefix
    #[arg(long, value_name = "URL", value_parser = blob_url)]
    blob_url: Url,
    /// On SIGTERM, how long running steps may take to finish
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = duration)]
    drain_grace: Duration,
    #[command(flatten)]
    cluster: Cluster,
    #[command(flatten)]
    agents: AgentSettings,
    #[command(flatten)]
    pub logging: Logging,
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
        let models =
            self.agents.model.resolve()?.with_context(|| format!("a host node needs a model: {HOW_TO_SET}"))?;
        let data = DataDir::lock(self.data)?;
        let agents = self.agents.build(models, &data.path, &self.blob_url)?;
        let store = self.cluster.database.open().await?;
        let listener = self.listen.bind("--listen").await?;
        let ready = watch::Sender::new(false);
        ops::serve(&self.ops_listen, vec![(ops::HOST, ready.subscribe())]).await?;
        let options = remuda_host_node::Options {
            advertise: self.advertise.unwrap_or(listener.local_addr()?.to_string()),
            node_key: self.cluster.node_key()?,
            secret: self.cluster.secrets.both(),
            bus: self.cluster.redis_url,
            timing: self.agents.timing(self.drain_grace),
            listener,
            store,
            agents,
            ready,
        };
        Ok(remuda_host_node::run(options, shutdown).await?)
    }
}
