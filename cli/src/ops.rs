//! The listener for probes and metrics.

use std::time::Duration;

use anyhow::Result;
use axum::{Router, http::StatusCode, routing::get};
use metrics::Label;
use metrics_exporter_prometheus::PrometheusBuilder;
use tokio::sync::watch;

use crate::settings::Listen;

const SECONDS: &[f64] = &[0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 30.0, 120.0, 600.0];

/// A metric's name, its meaning, and its label with all the values that are known beforehand. A name that ends in
/// `_total` is a counter, and one in `_seconds` a histogram.
type Metric = (&'static str, &'static str, Option<(&'static str, &'static [&'static str])>);
type Metrics = &'static [Metric];

const BOTH: Metrics = &[
    ("remuda_build_info", "Always 1; the label is the version.", Some(("version", &[]))),
    ("remuda_tasks", "The process's asynchronous tasks.", None),
    ("remuda_postgres_up", "Whether the last look at Postgres worked.", None),
    ("remuda_redis_up", "Whether the last message to Redis went out.", None),
];

pub const GATEWAY: Metrics = &[
    ("remuda_call_seconds", "How long calls took, by method and outcome.", Some(("method", &[]))),
    ("remuda_sockets", "Open sockets.", None),
    ("remuda_stream_overflows_total", "Streams that were ended because their reader fell behind.", None),
    ("remuda_rate_limited_total", "Refusals at a tenant's limit.", Some(("limit", &["calls", "streams", "sockets"]))),
    ("remuda_sign_ins_total", "Attempts to sign in.", Some(("outcome", &["ok", "refused", "failed"]))),
    ("remuda_hosts_ready", "Host nodes that take sessions.", None),
];

pub const HOST: Metrics = &[
    ("remuda_sessions_loaded", "Sessions in this node's memory.", None),
    ("remuda_turns_running", "Open turns of those sessions.", None),
    ("remuda_turns_waiting", "Turns that wait for a place.", None),
    ("remuda_turns_ended_total", "Turns that ended.", Some(("reason", &["completed", "aborted", "error"]))),
    ("remuda_turns_recovered_total", "Turns that were taken over with a model call or a tool cut off.", None),
    ("remuda_nodes_given_up_total", "Peers that this node gave up for dead.", None),
    ("remuda_commit_seconds", "How long a batch of appends took to commit.", None),
    ("remuda_commits_total", "Batches of appends.", None),
    ("remuda_events_appended_total", "Events that were committed.", None),
    ("remuda_appends_refused_total", "Appends to sessions that this node had lost.", None),
    ("remuda_model_calls_total", "Model calls that ended.", Some(("outcome", &["ok", "failed"]))),
    ("remuda_model_call_seconds", "How long model calls took.", None),
    ("remuda_first_token_seconds", "From a model request to its first token.", None),
    (
        "remuda_model_tokens_total",
        "Tokens that were used.",
        Some(("kind", &["input", "output", "cache_read", "cache_write"])),
    ),
    ("remuda_tool_calls_total", "Tool calls that started.", Some(("tool", &[]))),
    ("remuda_tool_seconds", "How long tool calls took, with saving their files.", Some(("tool", &[]))),
    ("remuda_blob_errors_total", "Failures to store or fetch files.", None),
    ("remuda_blobs_collected_total", "Objects of uncommitted checkpoints that were removed.", None),
    ("remuda_sandbox_failures_total", "Commands for which no sandbox could start.", None),
];

/// A series that starts at zero lets an alert see its first rise.
fn register(&(name, meaning, label): &Metric) {
    let series =
        label.map_or(vec![vec![]], |(key, values)| values.iter().map(|value| vec![Label::new(key, *value)]).collect());
    if name.ends_with("_total") {
        metrics::describe_counter!(name, meaning);
        series.into_iter().for_each(|labels| drop(metrics::counter!(name, labels)));
    } else if name.ends_with("_seconds") {
        metrics::describe_histogram!(name, meaning);
        series.into_iter().for_each(|labels| drop(metrics::histogram!(name, labels)));
    } else {
        metrics::describe_gauge!(name, meaning);
        series.into_iter().for_each(|labels| drop(metrics::gauge!(name, labels)));
    }
}

/// `/readyz` answers 200 while all of `parts` are ready.
pub async fn serve(listen: &Listen, parts: Vec<(Metrics, watch::Receiver<bool>)>) -> Result<()> {
    let listener = listen.bind("--ops-listen").await?;
    tracing::info!(address = %listener.local_addr()?, "serving probes and metrics");
    let metrics = PrometheusBuilder::new().set_buckets(SECONDS)?.install_recorder()?;
    parts.iter().flat_map(|(own, _)| *own).chain(BOTH).for_each(register);
    metrics::gauge!("remuda_build_info", "version" => env!("CARGO_PKG_VERSION")).set(1);
    let upkeep = metrics.clone();
    // Without it, samples pile up when nobody scrapes.
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            upkeep.run_upkeep();
            metrics::gauge!("remuda_tasks").set(tokio::runtime::Handle::current().metrics().num_alive_tasks() as f64);
        }
    });
    let ready = async move || match parts.iter().all(|(_, part)| *part.borrow()) {
        true => (StatusCode::OK, "ready\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
    };
    let routes = Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(async move || metrics.render()));
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(())
}
