//! The commands.

mod admin;
pub mod data_dir;
mod doctor;
mod gateway;
mod host;
mod up;

use std::io::Write;

use anyhow::Result;
use clap::{CommandFactory, Subcommand};
use remuda_scripted_model::{Keep, ScriptedModel};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::{
    settings::{Database, Listen},
    telemetry::Logging,
    terminal,
};

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Terminal(terminal::Command),
    /// Run everything on this machine: a private Postgres and Redis, a gateway and a host node
    Up(up::Up),
    /// Bring the database's schema up to date
    Migrate(Database),
    /// Run a host node
    Host(host::Host),
    /// Run a gateway
    Gateway(gateway::Gateway),
    /// Manage tenants, people and nodes
    #[command(subcommand)]
    Admin(admin::Admin),
    /// Check the stores, the blob store, the model and the sandbox with a host node's settings
    Doctor(doctor::Doctor),
    /// Print the script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Run the scripted model alone, and print its URL
    #[command(hide = true)]
    ScriptedModel {
        #[arg(long, default_value = "127.0.0.1:0")]
        listen: Listen,
    },
}

impl Command {
    /// Only servers log.
    pub fn logging(&self) -> Option<&Logging> {
        match self {
            Self::Up(up) => Some(&up.logging),
            Self::Host(host) => Some(&host.logging),
            Self::Gateway(gateway) => Some(&gateway.logging),
            _ => None,
        }
    }

    pub async fn run(self) -> Result<()> {
        match self {
            Self::Terminal(command) => command.run().await?,
            Self::Up(up) => up.run().await?,
            Self::Host(host) => host.run().await?,
            Self::Gateway(gateway) => gateway.run().await?,
            Self::Admin(admin) => admin.run().await?,
            Self::Doctor(doctor) => doctor.run().await?,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Cli::command(), "remuda", &mut script);
                std::io::stdout().write_all(&script)?;
            }
            Self::Migrate(database) => {
                println!("The schema is at version {}.", database.connect().await?.migrate().await?)
            }
            Self::ScriptedModel { listen } => {
                let model = ScriptedModel::start(listen.0, Keep::Nothing).await?;
                println!("{}", model.url());
                shutdown_signal()?.cancelled().await;
            }
        }
        Ok(())
    }
}

/// Cancelled by SIGINT or SIGTERM. A second signal ends the process at once, which loses nothing.
pub fn shutdown_signal() -> Result<CancellationToken> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let shutdown = CancellationToken::new();
    let token = shutdown.clone();
    tokio::spawn(async move {
        loop {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
            if token.is_cancelled() {
                std::process::exit(1);
            }
            token.cancel();
        }
    });
    Ok(shutdown)
}
