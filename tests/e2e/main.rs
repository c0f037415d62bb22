//! End-to-end tests: real processes, Postgres and Redis. Only the model is scripted.

mod access;
mod admission;
mod bad_input;
mod commands;
mod history;
mod ownership;
mod providers;
mod queue;
mod sockets;
mod states;
mod turns;
mod up;

use remuda_harness::{Cluster, Plan, Session, script};
use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_remuda");

fn plan() -> Plan {
    Plan::new(BINARY)
}

/// A cluster, and an empty session of Ann's.
async fn started(plan: Plan) -> (Cluster, Session) {
    let mut cluster = plan.start().await;
    let session = cluster.ann().await.create(json!({})).await;
    (cluster, session)
}

/// A prompt to which the model replies with `text`.
fn saying(text: &str) -> String {
    script(json!([[{"say": text}]]))
}

/// A prompt whose reply says "before ", waits at `gate`, and then says "after".
fn held_at(gate: &str) -> String {
    script(json!([[{"say": "before "}, {"gate": gate}, {"say": "after"}]]))
}

fn completed() -> Value {
    json!({"kind": "completed"})
}
