//! The endpoints that the page of dsh 0.2.1 needs beyond Remuda's own. Each is a view over a stream or a call that
//! exists, and so is filtered to the caller as that is. Their shapes are dsh's and change with it, so they are plain JSON.

mod control;
mod events;
mod jobs;
mod marks;
mod tap;
mod workspace;

use std::sync::Arc;

use futures_util::FutureExt;
use remuda_proto::{Error, json};
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::{admission::Principal, calls, mux::Sink, streams};

/// Calls whose answer is always the same, since what they ask about does not exist here or is fixed.
fn constants() -> [(&'static str, Value); 5] {
    let presets = json!([{"value": "read-only", "name": "read-only"}, {"value": "ask", "name": "ask"}, {"value": "workspace-write", "name": "workspace-write"}]);
    [
        (
            "permissionPresets/catalog",
            json!({"options": presets, "defaultOptions": presets, "defaultPreset": "workspace-write"}),
        ),
        ("agentPresets/list", json!({"presets": []})),
        ("skills/list", json!({"skills": []})),
        ("schedule/list", json!([])),
        ("schedule/catalog", json!([])),
    ]
}

pub fn calls(table: calls::Table) -> calls::Table {
    let table = constants().into_iter().fold(table, |table, (name, answer)| {
        let answer = json::encode(&answer);
        table.with(name, Box::new(move |_, _, _| Ok(std::future::ready(Ok(answer.clone())).boxed())))
    });
    let table = marks::CALLS.into_iter().fold(table, |table, (name, mark)| {
        let set = move |principal, id, args: &[u8]| {
            let setting = marks::set(principal, id, mark, json::decode("payload.args", args)?);
            Ok(calls::within(calls::DEADLINE, setting).boxed())
        };
        table.with(name, Box::new(set))
    });
    table.with(
        "$events/result",
        Box::new(|principal, id, args| {
            Ok(calls::within(calls::DEADLINE, events::result(principal, id, json::decode("payload.args", args)?))
                .boxed())
        }),
    )
}

/// A stream that a task feeds until either ends.
fn view<F>(table: streams::Table, name: &'static str, feed: fn(Principal, Sink, Value) -> F) -> streams::Table
where
    F: Future<Output = Result<(), Error>> + Send + 'static,
{
    let open = move |principal, sink: Sink, args: &[u8]| {
        let (feeding, closed) =
            (feed(principal, sink.clone(), json::decode("payload.args", args)?), Arc::<Notify>::default());
        sink.on_close(&closed);
        tokio::spawn(async move {
            tokio::select! {
                Err(error) = feeding => sink.fail(&error),
                () = closed.notified() => {}
            }
        });
        Ok(std::future::ready(Ok(())).boxed())
    };
    table.with(name, Box::new(open))
}

pub fn streams(table: streams::Table) -> streams::Table {
    let table = view(view(table, "$events", events::feed), "session/control", control::feed);
    view(view(table, "workspace/follow", workspace::feed), "job/list", jobs::feed)
}

fn send(sink: &Sink, item: Value) {
    sink.send([&json::encode(&item)]);
}
