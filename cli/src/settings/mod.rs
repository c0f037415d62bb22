//! Settings. Each is declared once, as a flag; [`layers`] makes it a variable and a key as well.

mod agents;
mod layers;
mod model;
mod people;
#[cfg(test)]
mod reference;
mod tls;
mod values;

pub use agents::AgentSettings;
use anyhow::{Context, Result};
use clap::Args;
pub use layers::{parse, read_variable};
pub use model::{HOW_TO_SET, ModelSettings};
pub use people::PeopleSettings;
use remuda_bus::Bus;
use remuda_proto::{Secret, grpc::NodeKey};
use remuda_store::Store;
pub use tls::PublicTls;
pub use values::*;

#[derive(Args)]
pub struct Database {
    /// Postgres, as postgres://user:password@host/database
    #[arg(long, value_name = "URL", value_parser = database_url)]
    pub database_url: String,
}

impl Database {
    pub async fn connect(&self) -> Result<Store> {
        Store::connect(&self.database_url).await.context("cannot use REMUDA_DATABASE_URL")
    }

    pub async fn open(&self) -> Result<Store> {
        let store = self.connect().await?;
        store.check_schema().await?;
        Ok(store)
    }
}

/// What all processes of a cluster share.
#[derive(Args)]
pub struct Cluster {
    #[command(flatten)]
    pub database: Database,
    /// Redis, as redis://host:port or rediss://host:port
    #[arg(long, value_name = "URL", value_parser = Bus::open)]
    pub redis_url: Bus,
    #[command(flatten)]
    pub secrets: Secrets,
    /// Encrypt the traffic between nodes, with a certificate that derives from the secret; the same on every node
    #[arg(long, value_name = "BOOL", default_value = "false", action = clap::ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new())]
    node_tls: bool,
}

impl Cluster {
    pub fn node_key(&self) -> Result<NodeKey> {
        let (secret, mut key) = (self.secrets.both(), NodeKey::new(&self.secrets.both()));
        key.tls = self.node_tls.then(|| tls::between_nodes(&secret)).transpose()?;
        Ok(key)
    }
}

#[derive(Args)]
pub struct Secrets {
    /// At least 32 characters, the same on every node; prefer the variable, which other users cannot see
    #[arg(long)]
    secret: Secret,
    /// A second secret that is accepted too, while the secret is being changed
    #[arg(long, value_name = "SECRET")]
    other_secret: Option<Secret>,
}

impl Secrets {
    pub fn both(&self) -> Secret {
        self.secret.clone().accepting(self.other_secret.clone())
    }
}
