//! How sessions are run, on a host node and under `up`.

use std::{
    net::IpAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use clap::Args;
use remuda_egress::Guard;
use remuda_host_node::{Agents, Timing};
use remuda_model::Catalog;
use remuda_proto::hosts::{Destination, HostRule};
use remuda_tools::SearchEngine;
use remuda_workspace::{Workspaces, blobs::BlobStore, sandbox};
use url::Url;

use super::{ModelSettings, duration, size, web_url};

#[derive(Args)]
#[command(next_help_heading = "Agents")]
pub struct AgentSettings {
    /// Hosts that agents may reach without approval, such as pypi.org,*.npmjs.org,10.0.0.0/8:8443. Only an exact
    /// name, an address or a network may be private
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    allow_hosts: Vec<HostRule>,
    /// Names that agents' connections do not look up, as NAME=ADDRESS
    #[arg(long, value_name = "PAIRS", value_delimiter = ',', value_parser = pin)]
    resolve: Vec<(String, IpAddr)>,
    /// A SearXNG-compatible endpoint, which gives agents the tool web_search
    #[arg(long, value_name = "URL", value_parser = web_url)]
    search_url: Option<Url>,
    /// Further directories that commands may read, such as toolchains; each one's bin joins their PATH
    #[arg(long, value_name = "DIRS", value_delimiter = ',', value_parser = directory)]
    sandbox_mounts: Vec<PathBuf>,
    /// The memory of one command with all its processes
    #[arg(long, value_name = "SIZE", default_value = "4GiB", value_parser = size)]
    command_memory: u64,
    /// The processes and threads of one command
    #[arg(long, value_name = "COUNT", default_value = "1024", value_parser = clap::value_parser!(u64).range(8..1 << 22))]
    command_processes: u64,
    /// What one command may print
    #[arg(long, value_name = "SIZE", default_value = "64MiB", value_parser = size)]
    command_output: u64,
    /// The longest that a command or a background job may run
    #[arg(long, value_name = "TIME", default_value = "2h", value_parser = duration)]
    command_time: Duration,
    /// The turns that run at once on this node; a free place goes to the tenant that has fewest
    #[arg(long, value_name = "COUNT", default_value = "4000", value_parser = clap::value_parser!(u32).range(1..))]
    turns: u32,
    /// The turns that a tenant runs at once on this node; a person gets half
    #[arg(long, value_name = "COUNT", default_value = "1000", value_parser = clap::value_parser!(u32).range(1..))]
    tenant_turns: u32,
    /// The model calls in one turn
    #[arg(long, value_name = "COUNT", default_value = "1000", value_parser = clap::value_parser!(u32).range(1..))]
    turn_steps: u32,
    /// The commands that run at once on this node, of which a tenant gets three quarters and a person half; background
    /// jobs have as many places again
    #[arg(long, value_name = "COUNT", default_value = "512", value_parser = clap::value_parser!(u16).range(1..))]
    commands: u16,
    /// The disk space of one workspace, with its home directory and /tmp
    #[arg(long, value_name = "SIZE", default_value = "20GiB", value_parser = size)]
    workspace_size: u64,
    /// How long an unused copy of a workspace, with its caches, stays on this node's disk
    #[arg(long, value_name = "TIME", default_value = "24h", value_parser = duration)]
    keep_workspaces: Duration,
    /// Have the model write each session's title
    #[arg(long, value_name = "BOOL", default_value = "true", action = clap::ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new())]
    generate_titles: bool,
    /// How long a reply's tokens are merged before they are sent; longer costs less CPU
    #[arg(long, value_name = "TIME", default_value = "50ms", value_parser = duration)]
    tick: Duration,
    /// How long a session with no work and no watcher stays loaded
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration)]
    idle_unload: Duration,
    #[command(flatten)]
    pub model: ModelSettings,
}

fn pin(text: &str) -> Result<(String, IpAddr), &'static str> {
    let pair = text
        .trim()
        .split_once('=')
        .and_then(|(name, address)| Some((Destination::new(name, 0)?.host.to_string(), address.parse().ok()?)));
    pair.ok_or("expected NAME=ADDRESS")
}

fn directory(text: &str) -> Result<PathBuf, &'static str> {
    Path::new(text.trim())
        .canonicalize()
        .ok()
        .filter(|path| path.is_dir() && path.parent().is_some())
        .ok_or("expected a directory other than /")
}

impl AgentSettings {
    pub fn timing(&self, grace: Duration) -> Timing {
        // A gateway needs a moment between loading a session and watching it.
        let least = Duration::from_millis(100);
        Timing {
            tick: self.tick,
            idle: self.idle_unload.max(least),
            keep_copies: self.keep_workspaces.max(least),
            grace,
        }
    }

    pub fn workspaces(&self, data: &Path, blob_url: &Url) -> Result<Workspaces> {
        let limits = sandbox::Limits {
            memory_bytes: self.command_memory,
            processes: self.command_processes,
            disk_bytes: self.workspace_size,
            output_bytes: self.command_output,
        };
        let options = remuda_workspace::Options {
            data: data.to_owned(),
            blobs: BlobStore::open(blob_url).context("cannot use REMUDA_BLOB_URL")?,
            sandbox: sandbox::Options {
                limits,
                mounts: self.sandbox_mounts.clone(),
                hidden: blob_url.to_file_path().into_iter().collect(),
            },
        };
        Workspaces::new(options).context("cannot use --data")
    }

    pub fn build(&self, models: Catalog, data: &Path, blob_url: &Url) -> Result<Agents> {
        Ok(Agents {
            workspaces: self.workspaces(data, blob_url)?,
            guard: Guard { rules: self.allow_hosts.clone(), pinned: self.resolve.clone() },
            search: self.search_url.clone().map(SearchEngine::new).transpose()?,
            generate_titles: self.generate_titles,
            turns: self.turns as usize,
            tenant_turns: self.tenant_turns as usize,
            turn_steps: self.turn_steps,
            commands: self.commands.into(),
            longest_command: self.command_time,
            models,
        })
    }
}
