//! Logs to standard error, and traces over OTLP when the standard variables name an endpoint.

use std::io::IsTerminal;

use anyhow::Result;
use clap::{Args, ValueEnum};
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::{Resource, propagation::TraceContextPropagator, trace::SdkTracerProvider};
use tracing::{Level, Metadata, level_filters::LevelFilter};
use tracing_subscriber::{Layer, filter::filter_fn, fmt, layer::SubscriberExt, util::SubscriberInitExt};

#[derive(Args)]
#[command(next_help_heading = "Logging")]
pub struct Logging {
    /// The least severe messages to log: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
    #[arg(long, value_name = "FORMAT", default_value = "text", ignore_case = true)]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

/// Sends the last spans when dropped.
pub struct Telemetry(Option<SdkTracerProvider>);

fn is_ours(metadata: &Metadata) -> bool {
    metadata.target().starts_with("remuda")
}

pub fn start(logging: &Logging) -> Result<Telemetry> {
    let logs = fmt::layer().with_writer(std::io::stderr).with_ansi(std::io::stderr().is_terminal());
    let logs = match logging.log_format {
        Format::Text => logs.with_target(false).boxed(),
        Format::Json => logs.json().flatten_event(true).boxed(),
    };
    // Libraries' lower levels can print what they carry, and they carry keys and prompts.
    let level = logging.log_level;
    let wanted = move |meta: &Metadata| {
        meta.is_event() && *meta.level() <= level && (is_ours(meta) || *meta.level() <= Level::WARN)
    };

    let endpoints = ["OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"];
    let exporting = endpoints.iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    let provider = exporting.then(provider).transpose()?;
    let traces = provider.as_ref().map(|provider| {
        tracing_opentelemetry::layer().with_tracer(provider.tracer("remuda")).with_filter(filter_fn(is_ours))
    });
    // A list, because an absent layer would still have every span recorded.
    let layers: Vec<_> =
        [logs.with_filter(filter_fn(wanted)).boxed()].into_iter().chain(traces.map(Layer::boxed)).collect();
    tracing_subscriber::registry().with(layers).init();
    Ok(Telemetry(provider))
}

fn provider() -> Result<SdkTracerProvider> {
    opentelemetry::global::set_text_map_propagator(TraceContextPropagator::new());
    let name = std::env::var("OTEL_SERVICE_NAME").unwrap_or_else(|_| "remuda".to_owned());
    Ok(SdkTracerProvider::builder()
        .with_batch_exporter(opentelemetry_otlp::SpanExporter::builder().with_http().build()?)
        .with_resource(Resource::builder().with_service_name(name).build())
        .build())
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.0.as_ref().map(SdkTracerProvider::shutdown) {
            tracing::warn!(%error, "the last spans were not sent");
        }
    }
}
