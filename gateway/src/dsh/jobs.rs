//! `job/list`: a session's jobs, whole at each change.

use remuda_proto::{
    Error, SessionRef,
    frames::{JobRow, StateItem},
};
use serde_json::{Value, json};

use super::{send, tap::Tap};
use crate::{admission::Principal, mux::Sink};

pub async fn feed(principal: Principal, sink: Sink, args: Value) -> Result<(), Error> {
    let session =
        args["request"]["sessionId"].as_str().ok_or_else(|| Error::invalid("request: missing field `sessionId`"))?;
    let session = SessionRef(session.to_owned());
    principal.watch(&sink, &session).await?;
    let state = Tap::state(&principal, &session, false).await?;
    loop {
        if let StateItem::Jobs { session_id, jobs, .. } = state.next().await? {
            let row = |job: JobRow| {
                let mut row = json!(job);
                (row["owner"], row["output"]) = (json!(session_id), json!({"total": 0, "earliest": 0}));
                row
            };
            send(&sink, json!({"type": "rows", "jobs": jobs.into_iter().map(row).collect::<Vec<_>>()}));
        }
    }
}
