//! The gateway admits callers, authorizes them, routes their calls to host nodes and fans streams out. It computes
//! nothing about a session, and keeps nothing that its death would lose.

mod access;
mod admission;
mod assets;
mod calls;
mod hosts;
mod http;
mod mux;
mod plugins;
mod routes;
mod streams;
mod transfers;

use std::{sync::Arc, time::Duration};

pub use plugins::PluginFiles;
use remuda_bus::{Bus, Publisher, Subscriber};
use remuda_proto::Secret;
use remuda_store::{Store, git_credentials::Vault};
pub use routes::endpoints;
use tokio::{
    net::TcpListener,
    sync::{Semaphore, watch},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use url::Url;

/// Uploads in progress at once.
const UPLOADS: usize = 16;

pub struct Options {
    pub listener: TcpListener,
    pub store: Store,
    pub bus: Bus,
    pub secret: Secret,
    /// The address that people use, ending in a slash. Without it, only loopback names are trusted.
    pub public_url: Option<Url>,
    /// Tells the page that the model is scripted.
    pub demo: bool,
    pub plugins: PluginFiles,
    /// A drain closes the sockets at random moments within this time, so that they do not all reconnect at once.
    pub spread: Duration,
    pub ready: watch::Sender<bool>,
}

struct Gateway {
    store: Store,
    vault: Vault,
    subscriber: Subscriber,
    publisher: Publisher,
    fence: admission::Fence,
    cookies: admission::Cookies,
    hosts: hosts::Hosts,
    methods: calls::Table,
    streams: streams::Table,
    sessions: streams::Sessions,
    index: streams::Index,
    plugins: PluginFiles,
    uploads: Semaphore,
    demo: bool,
    spread: Duration,
    draining: CancellationToken,
    /// Connections and sockets, which a drain waits for.
    tasks: TaskTracker,
}

/// Serves until `shutdown`, then drains.
pub async fn run(options: Options, shutdown: CancellationToken) {
    let Options { listener, store, bus, secret, public_url, demo, plugins, spread, ready } = options;
    let gateway = Arc::new(Gateway {
        vault: Vault::new(&secret),
        subscriber: Subscriber::default(),
        publisher: Publisher::spawn(&bus),
        uploads: Semaphore::new(UPLOADS),
        plugins,
        cookies: admission::Cookies::new(&secret, public_url.as_ref()),
        fence: admission::Fence::new(public_url),
        hosts: hosts::Hosts::new(store.clone(), &secret),
        methods: calls::table(),
        streams: streams::table(),
        sessions: streams::Sessions::default(),
        index: streams::Index::default(),
        draining: shutdown,
        tasks: TaskTracker::new(),
        store,
        demo,
        spread,
    });
    tokio::select! {
        () = http::serve(listener, &gateway) => {}
        never = gateway.subscriber.run(bus) => match never {},
        never = gateway.hosts.watch(&ready, &gateway.draining) => match never {},
        never = gateway.index.recheck(&gateway.store) => match never {},
    }
}
