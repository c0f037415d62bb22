//! Settings. Each is declared once, as a flag; [`layers`] makes it a variable and a key as well.

mod agents;
mod layers;
mod model;
mod values;

pub use agents::AgentSettings;
use anyhow::{Context, Result};
use clap::Args;
pub use layers::parse;
pub use model::{HOW_TO_SET, ModelSettings};
use remuda_bus::Bus;
use remuda_proto::Secret;
use remuda_store::Store;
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
    /// At least 32 characters, the same on every node; prefer the variable, which other users cannot see
    #[arg(long)]
    pub secret: Secret,
}
