//! Benchmarks of the release binary as it ships: separate gateway and host processes, default settings,
//! authentication on, commits durable, and tokens arriving over HTTP. Arguments pick benchmarks by name.

mod first_token;
mod idle_tabs;
mod measure;
mod tokens;

use futures_util::{FutureExt, future::LocalBoxFuture};
use remuda_harness::Plan;

fn plan() -> Plan {
    Plan { record: false, ..Plan::new(env!("CARGO_BIN_EXE_remuda")) }
}

type Benchmark = (&'static str, fn() -> LocalBoxFuture<'static, ()>);

const BENCHMARKS: &[Benchmark] = &[
    ("tokens", || tokens::run(25, 4, 50).boxed_local()),
    ("many-sessions", || tokens::run(500, 4, 50).boxed_local()),
    ("crowd", || tokens::run(1, 1000, 200).boxed_local()),
    ("first-token", || first_token::run().boxed_local()),
    ("idle-tabs", || idle_tabs::run().boxed_local()),
];

#[tokio::main]
async fn main() {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    let raised = rustix::process::Rlimit { current: limit.maximum, ..limit };
    rustix::process::setrlimit(rustix::process::Resource::Nofile, raised).unwrap();

    let names: Vec<_> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    assert!(chosen.iter().all(|name| names.contains(&name.as_str())), "the benchmarks are: {}", names.join(", "));
    for (name, run) in BENCHMARKS.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|one| one == name)) {
        println!("\n{name}");
        run().await;
    }
}
