//! `remuda admin`. It needs only the database, and the audit log calls its user `operator`.

mod cluster;
mod people;
mod tenants;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
pub use people::link;
use remuda_proto::{TenantId, names};
use remuda_store::Store;

use super::up;
use crate::settings::{Database, database_url};

#[derive(Subcommand)]
pub enum Admin {
    #[command(flatten)]
    People(people::Command),
    #[command(flatten)]
    Tenants(tenants::Command),
    #[command(flatten)]
    Cluster(cluster::Command),
}

#[derive(Args)]
pub struct Connection {
    /// Postgres [default: that of the `remuda up` in --data]
    #[arg(long, value_name = "URL", value_parser = database_url)]
    database_url: Option<String>,
    /// The directory of a running `remuda up`
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

impl Connection {
    async fn open(&self) -> Result<Store> {
        let database_url = self.database_url.clone().or_else(|| up::setting(self.data.as_deref(), "database_url"));
        let missing = "set REMUDA_DATABASE_URL, or name the directory of a running `remuda up` with --data";
        Database { database_url: database_url.context(missing)? }.open().await
    }
}

#[derive(Args)]
pub struct Tenant {
    #[arg(long, value_name = "NAME", value_parser = names::label)]
    tenant: String,
    #[command(flatten)]
    connection: Connection,
}

struct Opened {
    store: Store,
    id: TenantId,
}

impl Tenant {
    async fn open(&self) -> Result<Opened> {
        let store = self.connection.open().await?;
        let id = store.find_tenant(&self.tenant).await?;
        Ok(Opened {
            id: id.with_context(|| format!("there is no tenant {:?}; see `remuda admin tenants`", self.tenant))?,
            store,
        })
    }
}

impl Opened {
    fn admin(&self) -> remuda_gateway::Admin {
        remuda_gateway::Admin::operator(self.store.clone(), self.id)
    }
}

impl Admin {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::People(command) => command.run().await,
            Self::Tenants(command) => command.run().await,
            Self::Cluster(command) => command.run().await,
        }
    }
}
