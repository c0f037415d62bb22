//! Benchmarks of the release binary as it ships: separate gateway and host processes, default settings,
//! authentication on, commits durable, and tokens arriving over HTTP. Arguments pick benchmarks by name.

mod agent;
mod appends;
mod cold;
mod crowds;
mod failover;
mod faults;
mod first_token;
mod idle_tabs;
mod large_tree;
mod logs;
mod measure;
mod peers;
mod search;
mod soak;
mod tab;
mod tenants;
mod tokens;
mod wide;

use futures_util::{FutureExt, future::LocalBoxFuture};
use remuda_harness::Plan;
use remuda_scripted_model::Keep;

/// `TEST_BINARY` names another build to measure.
fn plan() -> Plan {
    let binary = std::env::var("TEST_BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_remuda").to_owned());
    Plan { keep: Keep::Nothing, ..Plan::new(binary) }
}

type Benchmark = (&'static str, fn() -> LocalBoxFuture<'static, ()>);

const BENCHMARKS: &[Benchmark] = &[
    ("tokens", || tokens::usual().boxed_local()),
    ("many-sessions", || tokens::many_sessions().boxed_local()),
    ("crowd", || tokens::crowd().boxed_local()),
    ("first-token", || first_token::run().boxed_local()),
    ("cold", || cold::run().boxed_local()),
    ("appends", || appends::run().boxed_local()),
    ("idle-tabs", || idle_tabs::run().boxed_local()),
    ("reconnect", || crowds::reconnect().boxed_local()),
    ("queue-change", || crowds::queue_change().boxed_local()),
    ("stalled-tab", || crowds::stalled_tab().boxed_local()),
    ("flood", || tenants::flooded().boxed_local()),
    ("listing", || tenants::listing().boxed_local()),
    ("revocation", || tenants::revocation().boxed_local()),
    ("wide", || wide::run().boxed_local()),
    ("large-log", || wide::transfers::run().boxed_local()),
    ("command", || agent::command().boxed_local()),
    ("compacted", || agent::compacted().boxed_local()),
    ("large-tree", || large_tree::run().boxed_local()),
    ("search", || search::run().boxed_local()),
];

/// These take minutes each, and run only when they are named.
const LONG: &[Benchmark] = &[
    ("takeover", || failover::takeover().boxed_local()),
    ("mass-takeover", || failover::mass_takeover().boxed_local()),
    ("rolling-restart", || failover::rolling_restart().boxed_local()),
    ("saturation", || failover::saturation().boxed_local()),
    ("soak", || soak::run().boxed_local()),
    ("faults", || faults::run().boxed_local()),
];

#[tokio::main]
async fn main() {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    let raised = rustix::process::Rlimit { current: limit.maximum, ..limit };
    rustix::process::setrlimit(rustix::process::Resource::Nofile, raised).unwrap();

    let all = || BENCHMARKS.iter().chain(LONG);
    let find = |name: String| {
        let names = || all().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        all().find(|(own, _)| *own == name).unwrap_or_else(|| panic!("the benchmarks are: {}", names()))
    };
    let named: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).map(find).collect();
    for (name, run) in if named.is_empty() { BENCHMARKS.iter().collect() } else { named } {
        println!("\n{name}");
        run().await;
    }
}
