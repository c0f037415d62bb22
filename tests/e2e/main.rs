//! End-to-end tests: real processes, Postgres and Redis. Only the model is scripted.

mod access;
mod admission;
mod approvals;
mod attachments;
mod bad_input;
mod budgets;
mod commands;
mod context;
mod drain;
mod dsh_endpoints;
mod egress;
mod failover;
mod file_tools;
mod history;
mod imports;
mod jobs;
mod library;
mod membership;
mod operations;
mod outages;
mod ownership;
mod portable;
mod providers;
mod queue;
mod repositories;
mod sandbox;
mod sharing;
mod sockets;
mod states;
mod subagents;
mod tenant_models;
mod terminal;
mod tls;
mod traces;
mod turns;
mod up;
mod upgrades;

use remuda_harness::{Cluster, Plan, Session, script, text};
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

fn call(name: &str, args: Value) -> Value {
    json!({"call": name, "args": args})
}

fn bash(command: &str) -> Value {
    call("bash", json!({"command": command}))
}

fn write(path: &str, content: &str) -> Value {
    call("write", json!({"file_path": path, "content": content}))
}

/// A result's error code, or "ok".
fn code(result: &Value) -> &str {
    result["error"]["code"].as_str().unwrap_or("ok")
}

/// Waits for an approval, and returns it.
async fn approval(state: &mut remuda_harness::Values) -> Value {
    state.until("session/pending", |frame| frame["approvals"][0].is_object()).await["approvals"][0].clone()
}

/// Decides the next approval, and returns it.
async fn decide(session: &Session, state: &mut remuda_harness::Values, outcome: &str) -> Value {
    let asked = approval(state).await;
    session.call("session/approve", json!({"approvalId": asked["approvalId"], "outcome": outcome})).await;
    state.until("session/pending", |frame| frame["approvals"][0] != asked).await;
    asked
}

async fn share(session: &Session, email: &str, role: Option<&str>) {
    session.call("session/share", json!({"subject": {"kind": "user", "email": email}, "role": role})).await;
}

/// What a command prints: on standard output if it works, and else on both.
async fn remuda(cluster: &Cluster, arguments: &[&str]) -> Result<String, String> {
    let output = remuda_harness::soon("a command", cluster.command(arguments).output()).await.unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(out) } else { Err(out + &errors) }
}

/// The tenant's audit log, oldest first, as "actor action detail".
async fn audit(admin: &remuda_harness::User, filter: Value) -> Vec<String> {
    let line = |entry: &Value| ["actor", "action", "detail"].map(|field| entry[field].as_str().unwrap()).join(" ");
    admin.call("tenant/audit", filter).await["items"].as_array().unwrap().iter().rev().map(line).collect()
}

/// A prompt on which the agent has a subagent say "Helped".
fn delegating() -> String {
    script(json!([[call("subagent", json!({"description": "Help", "prompt": saying("Helped")}))]]))
}
