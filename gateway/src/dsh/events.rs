//! `$events`: changes of the list, approvals and questions. `$events/result` answers those.

use std::collections::HashSet;

use bytes::Bytes;
use remuda_proto::{
    Error, ErrorCode, SessionId, SessionRef,
    calls::{Answer, Approve, Row, SessionRole},
    frames::{IndexItem, PendingApproval, PendingQuestion, StateItem},
    json,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    send,
    tap::{States, Tap},
    workspace,
};
use crate::{admission::Principal, mux::Sink};

struct Events {
    principal: Principal,
    sink: Sink,
    /// Of the sessions that wait for a person.
    states: States,
    /// The requests that the tab has open.
    asked: HashSet<(SessionId, String)>,
}

/// `$events/result` names no session, so the id of each request does.
fn event_id(session: SessionId, id: &str) -> String {
    format!("{session} {id}")
}

impl Events {
    fn emit(&self, event: &str, args: Value) {
        send(&self.sink, json!({"type": "emit", "event": format!("api-session/{event}"), "args": args}));
    }

    async fn track(&mut self, row: &Row) -> Result<(), Error> {
        if !row.waiting {
            self.forget(row.session_id);
        } else if !self.states.0.contains_key(&row.session_id) {
            self.states.open(&self.principal, row.session_id, false).await?;
        }
        Ok(())
    }

    fn forget(&mut self, session: SessionId) {
        self.states.0.remove(&session);
        self.show(session, Vec::new(), Vec::new());
    }

    fn show(&mut self, session: SessionId, approvals: Vec<PendingApproval>, questions: Vec<PendingQuestion>) {
        let approval = |asked: PendingApproval| {
            let request = json!({"toolName": asked.tool_name, "callId": asked.call_id, "reason": asked.reason.unwrap_or_default()});
            (asked.approval_id, "approval/request", request)
        };
        let question = |asked: PendingQuestion| {
            (asked.question_id, "user-questions/request", json!({"questions": asked.questions}))
        };
        let open: Vec<_> = approvals.into_iter().map(approval).chain(questions.into_iter().map(question)).collect();
        for (_, id) in self.asked.extract_if(|(of, id)| *of == session && open.iter().all(|(own, ..)| own != id)) {
            send(&self.sink, json!({"type": "cancel", "eventId": event_id(session, &id)}));
        }
        for (id, event, request) in open {
            let item = json!({"type": "waterfall", "event": event, "eventId": event_id(session, &id), "agentId": session, "request": request});
            if self.asked.insert((session, id)) {
                send(&self.sink, item);
            }
        }
    }
}

pub async fn feed(principal: Principal, sink: Sink, _: Value) -> Result<(), Error> {
    let index = Tap::index(&principal);
    let rows = workspace::rows(&principal, false).await?;
    send(&sink, json!({"type": "ready", "clientId": uuid::Uuid::new_v4(), "host": {"home": "/"}}));
    let mut events = Events { principal, sink, states: States::default(), asked: HashSet::new() };
    for row in &rows {
        events.track(row).await?;
    }
    loop {
        tokio::select! {
            item = index.next() => match item? {
                IndexItem::Ready => {}
                IndexItem::Upsert { row } => {
                    events.emit("added", json!([row]));
                    events.emit("status", json!([row.session_id, row.running]));
                    events.track(&row).await?;
                }
                IndexItem::Remove { session_id } => {
                    events.forget(session_id);
                    events.emit("removed", json!([session_id]));
                }
            },
            item = events.states.next() => {
                if let StateItem::Pending { session_id, approvals, questions, .. } = item? {
                    events.show(session_id, approvals, questions);
                }
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    event_id: String,
    outcome: Value,
}

/// As in dsh, an answer that comes too late is no error, and a tab may pass.
pub async fn result(principal: Principal, rpc_id: String, Reply { event_id, outcome }: Reply) -> Result<Bytes, Error> {
    let (session, id) =
        event_id.rsplit_once(' ').ok_or_else(|| Error::invalid("eventId: not one that $events gave"))?;
    let (session_id, id, value) = (SessionRef(session.to_owned()), id.to_owned(), &outcome["value"]);
    // The page has no way back to questions that were dismissed, so they count as skipped.
    let skipped = (outcome["error"]["code"] == "ASK_CANCELLED").then(|| json!([]));
    let answered = match value.get("answers").or(skipped.as_ref()) {
        None if outcome["kind"] != "result" => Ok(Bytes::new()),
        Some(answers) => {
            let (access, answers) = (
                principal.reach(&session_id, SessionRole::Prompter).await?,
                json::decode("outcome.value.answers", &json::encode(answers))?,
            );
            access.call(&rpc_id, &Answer { session_id, question_id: id, answers }).await
        }
        None => {
            let (access, outcome) = (
                principal.reach(&session_id, SessionRole::Approver).await?,
                json::decode("outcome.value", &json::encode(value))?,
            );
            access.call(&rpc_id, &Approve { session_id, approval_id: id, outcome }).await
        }
    };
    match answered {
        Err(error) if !matches!(error.code, ErrorCode::InteractionSettled | ErrorCode::InteractionNotFound) => {
            Err(error)
        }
        _ => Ok(Bytes::new()),
    }
}
