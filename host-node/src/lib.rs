//! A host node: it owns sessions, appends to their logs, and runs their agents.
//!
//! A call arrives in [`service`], goes to its session's actor in [`session`], is committed by the store's writer, and
//! leaves through the session's [`feed`]. [`node`] decides which sessions are this process's to run.

mod export;
mod feed;
mod history;
mod import;
mod node;
mod service;
mod session;

use std::{sync::Arc, time::Duration};

use remuda_bus::{Bus, Publisher};
use remuda_egress::Guard;
use remuda_fair::{Capacity, Places};
use remuda_model::Catalog;
use remuda_proto::{Secret, grpc::NodeKey};
use remuda_store::{Store, Vault, writer::Writer};
use remuda_tools::SearchEngine;
use remuda_workspace::Workspaces;
use tokio::{net::TcpListener, sync::watch};
use tokio_util::sync::CancellationToken;

use crate::{
    feed::Ticker,
    node::{Catalogs, Shared},
};

/// Imports and exports that are worked on at once. Each takes a thread.
const TRANSFERS: usize = 8;

pub struct Options {
    pub listener: TcpListener,
    /// The `host:port` at which gateways and peers reach the listener.
    pub advertise: String,
    pub store: Store,
    pub bus: Bus,
    pub secret: Secret,
    pub node_key: NodeKey,
    pub agents: Agents,
    pub timing: Timing,
    /// Says whether the node takes sessions.
    pub ready: watch::Sender<bool>,
}

/// What the agents work with.
pub struct Agents {
    pub models: Catalog,
    pub generate_titles: bool,
    pub workspaces: Workspaces,
    pub guard: Guard,
    pub search: Option<SearchEngine>,
    /// How many turns run at once on this node, in all and for one tenant.
    pub turns: usize,
    pub tenant_turns: usize,
    pub turn_steps: u32,
    /// How many commands run at once on this node. Background jobs have as many places again.
    pub commands: usize,
    pub longest_command: Duration,
}

#[derive(Debug, Clone, Copy)]
pub struct Timing {
    /// How long a reply's deltas are merged before they are sent.
    pub tick: Duration,
    /// How long a session with no work and no watcher stays loaded.
    pub idle: Duration,
    /// How long a draining node waits for running steps.
    pub grace: Duration,
    /// How long an unused copy of a workspace stays on this node's disk.
    pub keep_copies: Duration,
}

/// Serves until `shutdown`, then drains.
pub async fn run(options: Options, shutdown: CancellationToken) -> Result<(), tonic::transport::Error> {
    let Options { listener, advertise, store, bus, secret, node_key, agents, timing, ready } = options;
    let shared = Arc::new(Shared {
        writer: Writer::spawn(&store),
        publisher: Publisher::spawn(&bus),
        key: node_key,
        ticker: Ticker::spawn(timing.tick),
        draining: shutdown,
        vault: Vault::new(&secret),
        catalogs: Catalogs::new(agents.models),
        generate_titles: agents.generate_titles,
        workspaces: agents.workspaces,
        guard: Arc::new(agents.guard),
        search: agents.search,
        turns: Places::new(Capacity::new(agents.turns, agents.tenant_turns)),
        commands: Places::new(Capacity::of(agents.commands)),
        jobs: Places::new(Capacity::of(agents.commands)),
        transfers: Places::new(Capacity::of(TRANSFERS)),
        turn_steps: agents.turn_steps,
        longest_command: agents.longest_command,
        store,
        timing,
    });
    let current = watch::Sender::new(node::Node::new(shared));
    // The port stays open until the end: peers take a refused connection for death.
    tokio::select! {
        result = service::serve(listener, current.subscribe()) => result,
        () = node::live(&current, &advertise, &ready) => Ok(()),
    }
}

/// For work that is mostly parsing or compressing, and so has a thread of its own.
fn wait<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Handle::current().block_on(work)
}
