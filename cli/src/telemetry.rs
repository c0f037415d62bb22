//! Logs to standard error, and traces over OTLP when the standard variables name an endpoint.

use std::io::IsTerminal;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use opentelemetry::trace::{TraceContextExt, TracerProvider};
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::{Resource, propagation::TraceContextPropagator, trace::SdkTracerProvider};
use tracing::{Event, Level, Metadata, Subscriber, level_filters::LevelFilter};
use tracing_subscriber::{
    Layer,
    filter::filter_fn,
    fmt::{self, FmtContext, FormatEvent, FormatFields, format::Writer},
    layer::SubscriberExt,
    registry::LookupSpan,
    util::SubscriberInitExt,
};

use crate::settings::read_variable;

#[derive(Args)]
#[command(next_help_heading = "Logging")]
pub struct Logging {
    /// The least severe messages to log: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
    /// text, or json with a trace_id on the lines that belong to a trace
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
        Format::Json => logs.json().flatten_event(true).map_event_format(WithTraceId).boxed(),
    };
    // Libraries' lower levels can print what they carry, and they carry keys and prompts.
    let level = logging.log_level;
    let wanted = move |meta: &Metadata| {
        meta.is_event() && *meta.level() <= level && (is_ours(meta) || *meta.level() <= Level::WARN)
    };

    let endpoints = ["OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"];
    let is = |name, wanted: &str| read_variable(name).is_some_and(|value| value.eq_ignore_ascii_case(wanted));
    let off = is("OTEL_SDK_DISABLED", "true") || is("OTEL_TRACES_EXPORTER", "none");
    let exporting = !off && endpoints.iter().any(|name| read_variable(name).is_some());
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
    let protocol =
        ["OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL"].into_iter().find_map(read_variable);
    let exporter = match protocol.as_deref() {
        None | Some("http/protobuf") => SpanExporter::builder().with_http().build()?,
        Some("grpc") => SpanExporter::builder().with_tonic().build()?,
        Some(_) => bail!("bad value for OTEL_EXPORTER_OTLP_PROTOCOL: expected http/protobuf or grpc"),
    };
    let named = Resource::builder().build().get(&"service.name".into());
    let name = named.filter(|name| !name.as_str().starts_with("unknown_service")).unwrap_or("remuda".into());
    let resource = Resource::builder().with_service_name(name).build();
    Ok(SdkTracerProvider::builder().with_batch_exporter(exporter).with_resource(resource).build())
}

/// Adds the current trace's id to a line of JSON.
struct WithTraceId<F>(F);

impl<S, N, F> FormatEvent<S, N> for WithTraceId<F>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
    F: FormatEvent<S, N>,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> std::fmt::Result {
        let span = opentelemetry::Context::map_current(|current| current.span().span_context().clone());
        if !span.is_valid() {
            return self.0.format_event(context, writer, event);
        }
        let mut line = String::new();
        self.0.format_event(context, Writer::new(&mut line), event)?;
        write!(writer, r#"{{"trace_id":"{}","span_id":"{}",{}"#, span.trace_id(), span.span_id(), &line[1..])
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.0.as_ref().map(SdkTracerProvider::shutdown) {
            tracing::warn!(%error, "the last spans were not sent");
        }
    }
}
