//! `remuda gateway`.

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use tokio::sync::watch;
use url::Url;

use crate::{
    ops,
    settings::{Cluster, Listen, PeopleSettings, Plugins, PublicTls, duration, public_url},
    telemetry::Logging,
};

pub const DEFAULT_LISTEN: &str = "127.0.0.1:7420";

#[derive(Args)]
pub struct Gateway {
    /// Where people and scripts connect
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_LISTEN)]
    listen: Listen,
    /// Where /healthz, /readyz and /metrics are served
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7421")]
    ops_listen: Listen,
    /// The address that people use, with any path prefix; its host is trusted, as loopback is
    #[arg(long, value_name = "URL", value_parser = public_url)]
    public_url: Option<Url>,
    /// On SIGTERM, sockets are closed at random moments within this time
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = duration)]
    drain_spread: Duration,
    #[command(flatten)]
    tls: PublicTls,
    #[command(flatten)]
    plugins: Plugins,
    #[command(flatten)]
    cluster: Cluster,
    #[command(flatten)]
    people: PeopleSettings,
    #[command(flatten)]
    pub logging: Logging,
}

impl Gateway {
    pub async fn run(self) -> Result<()> {
        let shutdown = super::shutdown_signal()?;
        let store = self.cluster.database.open().await?;
        let listener = self.listen.bind("--listen").await?;
        tracing::info!(address = %listener.local_addr()?, "serving people");
        let ready = watch::Sender::new(false);
        ops::serve(&self.ops_listen, vec![(ops::GATEWAY, ready.subscribe())]).await?;
        let options = remuda_gateway::Options {
            tls: self.tls.acceptor(self.public_url.as_ref())?,
            limits: self.people.limits(),
            provider: self.people.provider(self.public_url.as_ref())?,
            node_key: self.cluster.node_key()?,
            secret: self.cluster.secrets.both(),
            bus: self.cluster.redis_url,
            public_url: self.public_url,
            spread: self.drain_spread,
            demo: false,
            plugins: self.plugins.read()?,
            listener,
            store,
            ready,
        };
        remuda_gateway::run(options, shutdown).await;
        Ok(())
    }
}
