//! The gateway admits callers, authorizes them, routes their calls to host nodes and fans streams out. It computes
//! nothing about a session, and keeps nothing that its death would lose.

mod access;
mod admission;
mod assets;
mod calls;
mod dsh;
mod hosts;
mod http;
mod limits;
mod mux;
mod plugins;
mod routes;
mod streams;
mod team;
mod transfers;

use std::{sync::Arc, time::Duration};

pub use admission::oidc;
pub use calls::Operator;
pub use limits::TenantLimits;
pub use plugins::PluginFiles;
use remuda_bus::{Bus, Publisher, Subscriber};
use remuda_proto::{Secret, grpc::NodeKey};
use remuda_store::{Store, Vault};
pub use routes::endpoints;
pub use team::Admin;
use tokio::{net::TcpListener, sync::watch};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use url::Url;

pub struct Options {
    pub listener: TcpListener,
    pub tls: Option<tokio_rustls::TlsAcceptor>,
    pub store: Store,
    pub bus: Bus,
    pub secret: Secret,
    pub node_key: NodeKey,
    pub provider: Option<oidc::Provider>,
    pub limits: TenantLimits,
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
    vault: Arc<Vault>,
    provider: Option<oidc::Provider>,
    warden: mux::Warden,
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
    limits: limits::Limits,
    demo: bool,
    spread: Duration,
    draining: CancellationToken,
    /// Connections and sockets, which a drain waits for.
    tasks: TaskTracker,
}

/// Serves until `shutdown`, then drains.
pub async fn run(options: Options, shutdown: CancellationToken) {
    let Options {
        listener,
        tls,
        store,
        bus,
        secret,
        node_key,
        provider,
        limits,
        public_url,
        demo,
        plugins,
        spread,
        ready,
    } = options;
    let gateway = Arc::new(Gateway {
        vault: Arc::new(Vault::new(&secret)),
        provider,
        warden: mux::Warden::default(),
        subscriber: Subscriber::default(),
        publisher: Publisher::spawn(&bus),
        limits: limits::Limits::new(limits),
        plugins,
        cookies: admission::Cookies::new(&secret, public_url.as_ref()),
        fence: admission::Fence::new(public_url),
        hosts: hosts::Hosts::new(store.clone(), node_key),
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
    let keys = async {
        match &gateway.provider {
            Some(provider) => provider.keep_keys_fresh().await,
            None => std::future::pending().await,
        }
    };
    tokio::select! {
        () = http::serve(listener, tls, &gateway) => {}
        never = keys => match never {},
        never = gateway.warden.run(&gateway) => match never {},
        never = gateway.warden.drain(&gateway) => match never {},
        never = gateway.subscriber.run(bus) => match never {},
        never = gateway.hosts.watch(&ready, &gateway.draining) => match never {},
        never = gateway.index.recheck(&gateway.store) => match never {},
    }
}
