//! A model call's span, by OpenTelemetry's conventions for generative AI, and its metrics. Neither holds any text.

use std::time::Instant;

use tracing::{Span, field::Empty};

use crate::{Completion, Fault, Options};

pub struct Observation {
    span: Span,
    began: Instant,
    heard: bool,
}

impl Observation {
    pub fn begin(options: &Options) -> Self {
        let span = tracing::info_span!(
            "chat",
            otel.name = format!("chat {}", options.model),
            otel.kind = "client",
            otel.status_code = Empty,
            gen_ai.operation.name = "chat",
            gen_ai.provider.name = options.api.name(),
            gen_ai.request.model = options.model,
            gen_ai.response.time_to_first_chunk = Empty,
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            gen_ai.usage.cache_read.input_tokens = Empty,
            server.address = options.url.host_str(),
            "error.type" = Empty,
        );
        Self { span, began: Instant::now(), heard: false }
    }

    pub fn hear(&mut self) {
        if !std::mem::replace(&mut self.heard, true) {
            self.span.record("gen_ai.response.time_to_first_chunk", self.began.elapsed().as_secs_f64());
            metrics::histogram!("remuda_first_token_seconds").record(self.began.elapsed());
        }
    }

    pub fn end(self, result: &Result<Completion, Fault>) {
        metrics::counter!("remuda_model_calls_total", "outcome" => if result.is_ok() { "ok" } else { "failed" })
            .increment(1);
        metrics::histogram!("remuda_model_call_seconds").record(self.began.elapsed());
        match result {
            Ok(Completion { usage: Some(usage), .. }) => {
                // The conventions count cached tokens as input.
                self.span.record("gen_ai.usage.input_tokens", (usage.total() - usage.output_tokens) as i64);
                self.span.record("gen_ai.usage.output_tokens", usage.output_tokens as i64);
                self.span.record(
                    "gen_ai.usage.cache_read.input_tokens",
                    usage.cache_read_tokens.map(|tokens| tokens as i64),
                );
            }
            Ok(_) => {}
            Err(fault) => {
                self.span.record("error.type", &fault.failure.code).record("otel.status_code", "error");
            }
        }
    }
}
