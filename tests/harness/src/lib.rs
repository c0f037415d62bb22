//! Starts real clusters of the built binary, with their own Postgres and Redis, and checks what they leave behind.

mod cluster;
pub mod faults;
mod git;
pub mod log_rules;
mod process;
mod proxy;
mod site;
mod substitutes;
mod tab;
mod user;

use std::time::Duration;

pub use cluster::{Cluster, Plan, SECRET};
pub use git::{GitServer, git};
pub use process::{Process, cpu_time, resident_bytes};
pub use proxy::{Flow, Proxy};
pub use rustix::process::Signal;
pub use site::Site;
pub use tab::{Tab, Values, text};
pub use user::{Session, User, remote, script};

/// Far above what any step needs, so that only a hang reaches it.
pub const PATIENCE: Duration = Duration::from_secs(45);

/// Fails the test if `work` hangs.
pub async fn soon<T>(what: &str, work: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, work).await.unwrap_or_else(|_| panic!("timed out waiting for {what}"))
}

/// With `TEST_LAG_MS`, holds every other call back by up to so long, which brings out a test that counts on winning a race.
async fn lag() {
    if let Some(most) = std::env::var("TEST_LAG_MS").ok().filter(|_| fastrand::bool()) {
        tokio::time::sleep(Duration::from_millis(fastrand::u64(..=most.parse::<u64>().unwrap()))).await;
    }
}

/// Waits for a condition that nothing announces.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let poll = async {
        loop {
            match probe().await {
                Some(value) => return value,
                None => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
    };
    soon(what, poll).await
}
