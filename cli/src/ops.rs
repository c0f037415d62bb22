//! The listener for probes and metrics.

use std::time::Duration;

use anyhow::Result;
use axum::{Router, http::StatusCode, routing::get};
use metrics_exporter_prometheus::PrometheusBuilder;
use tokio::sync::watch;

use crate::settings::Listen;

const SECONDS: &[f64] = &[0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0];

/// `/readyz` answers 200 while all of `parts` are ready.
pub async fn serve(listen: &Listen, parts: Vec<watch::Receiver<bool>>) -> Result<()> {
    let listener = listen.bind("--ops-listen").await?;
    tracing::info!(address = %listener.local_addr()?, "serving probes and metrics");
    let metrics = PrometheusBuilder::new().set_buckets(SECONDS)?.install_recorder()?;
    metrics::gauge!("remuda_build_info", "version" => env!("CARGO_PKG_VERSION")).set(1);
    let upkeep = metrics.clone();
    // Without it, samples pile up when nobody scrapes.
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            upkeep.run_upkeep();
        }
    });
    let ready = async move || match parts.iter().all(|part| *part.borrow()) {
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
