//! `workspace/follow`: dsh groups sessions by their directory. Here the tenant is the one group.

use std::collections::HashMap;

use remuda_proto::{
    Error,
    calls::{List, Row},
    frames::IndexItem,
};
use serde_json::{Value, json};

use super::{send, tap::Tap};
use crate::{admission::Principal, calls::listing, mux::Sink};

struct Shown {
    group: Value,
    pinned: Value,
    archived: Value,
}

/// The list's first page, which is all that dsh's page asks for.
pub async fn rows(principal: &Principal, archived: bool) -> Result<Vec<Row>, Error> {
    Ok(listing::list(principal.clone(), String::new(), List { cursor: None, archived: Some(archived) }).await?.items)
}

pub async fn feed(principal: Principal, sink: Sink, _: Value) -> Result<(), Error> {
    let index = Tap::index(&principal);
    let all = [rows(&principal, false).await?, rows(&principal, true).await?].concat();
    let mut all: HashMap<_, _> = all.into_iter().map(|row| (row.session_id, row)).collect();
    let mut sent: Option<Shown> = None;
    loop {
        let mut roots: Vec<_> = all.values().filter(|row| row.origin.is_none()).collect();
        roots.sort_by_key(|row| std::cmp::Reverse(row.session_id));
        let ids = |holds: fn(&Row) -> bool| {
            roots.iter().filter(|row| holds(row)).map(|row| json!(row.session_id)).collect::<Value>()
        };
        let (title, epoch) = (&principal.identity.tenant_name, "1970-01-01T00:00:00.000Z");
        let group = json!({"workspaceId": "remuda", "path": "/workspace", "title": title, "sessionIds": ids(|_| true), "createdAt": epoch, "updatedAt": epoch});
        let now = Shown { group, pinned: ids(|row| row.pinned), archived: ids(|row| row.archived) };
        match &sent {
            None => send(
                &sink,
                json!({"type": "baseline", "value": {"items": [now.group], "pinnedSessionIds": now.pinned, "archivedSessionIds": now.archived}}),
            ),
            Some(sent) => {
                let frames = [
                    ("upsert", "workspace", &now.group, &sent.group),
                    ("pinned", "pinnedSessionIds", &now.pinned, &sent.pinned),
                    ("archived", "archivedSessionIds", &now.archived, &sent.archived),
                ];
                for (kind, key, value, _) in frames.into_iter().filter(|(_, _, now, sent)| now != sent) {
                    send(&sink, json!({"type": kind, key: value}));
                }
            }
        }
        sent = Some(now);
        match index.next().await? {
            IndexItem::Ready => {}
            IndexItem::Upsert { row } => drop(all.insert(row.session_id, *row)),
            IndexItem::Remove { session_id } => drop(all.remove(&session_id)),
        }
    }
}
