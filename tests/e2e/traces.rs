use std::sync::Arc;

use opentelemetry_proto::tonic::{collector::trace::v1::ExportTraceServiceRequest, trace::v1::Span};
use parking_lot::Mutex;
use prost::Message;
use remuda_harness::{Site, eventually};

use super::*;

type Received = Arc<Mutex<Vec<Span>>>;

async fn receiver() -> (Site, Received) {
    let received = Received::default();
    let keep = received.clone();
    let export = async move |body: axum::body::Bytes| {
        let resources = ExportTraceServiceRequest::decode(body).unwrap().resource_spans.into_iter();
        keep.lock().extend(resources.flat_map(|resource| resource.scope_spans).flat_map(|scope| scope.spans));
    };
    (Site::serve(axum::Router::new().route("/v1/traces", axum::routing::post(export))).await, received)
}

/// The names from the trace's root down to this span.
fn path(all: &[Span], span: &Span) -> String {
    let parent = all.iter().find(|parent| parent.span_id == span.parent_span_id && parent.trace_id == span.trace_id);
    parent.map_or_else(|| span.name.clone(), |parent| format!("{} > {}", path(all, parent), span.name))
}

#[tokio::test]
async fn a_prompt_makes_one_trace_from_the_gateway_to_its_subagents_model_call() {
    let (site, received) = receiver().await;
    let plan =
        plan().set("OTEL_EXPORTER_OTLP_ENDPOINT", format!("http://{}", site.rule())).set("OTEL_BSP_SCHEDULE_DELAY", 50);
    let (mut cluster, session) = started(plan).await;
    let mut tab = session.follow().await;
    // The prompt under test waits in the queue, so its call is long over when its turn starts.
    session.prompt(&held_at("first")).await;
    let steps = json!([[bash("echo hush")], [call("subagent", json!({"description": "Help", "prompt": saying("hush")}))], [{"fail": 400}]]);
    let body = json!({"type": "client-request", "rpcId": "1", "method": "session/prompt",
        "payload": {"args": {"request": session.prompt_args("queue", &script(steps))}}});
    let request = session.user.client.request(reqwest::Method::POST, "session/prompt").body(body.to_string());
    request.header("traceparent", format!("00-{}-{}-01", "ab".repeat(16), "cd".repeat(8))).send().await.unwrap();
    cluster.model.open("first");
    tab.turn_end(2).await;

    let turn = "call > host call > invoke_agent";
    let wanted = [
        "call > host call > commit".to_owned(),
        format!("{turn} > commit"),
        format!("{turn} > chat scripted"),
        format!("{turn} > execute_tool bash"),
        format!("{turn} > execute_tool subagent > invoke_agent > chat scripted"),
    ];
    let trace = eventually("the whole trace", async || {
        let trace: Vec<_> = received.lock().iter().filter(|span| span.trace_id == [0xab; 16]).cloned().collect();
        let paths: Vec<_> = trace.iter().map(|span| path(&trace, span)).collect();
        (wanted.iter().all(|wanted| paths.contains(wanted)) && paths.iter().all(|path| path.starts_with("call")))
            .then_some(trace)
    })
    .await;
    let chats = trace.iter().filter(|span| span.name == "chat scripted");
    let keys: Vec<_> = chats.flat_map(|span| &span.attributes).map(|attribute| attribute.key.as_str()).collect();
    for key in [
        "gen_ai.operation.name",
        "gen_ai.provider.name",
        "gen_ai.request.model",
        "gen_ai.usage.input_tokens",
        "error.type",
    ] {
        assert!(keys.contains(&key), "{key} is not among {keys:?}");
    }
    assert!(!format!("{:?}", received.lock()).contains("hush"));
    assert_eq!(cluster.hosts[0].logged("a turn failed", "trace_id").await, "ab".repeat(16));
    cluster.finish().await;
}
