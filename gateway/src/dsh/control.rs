//! `session/control`: the projections of the sessions that the tab shows. dsh sends every session's to every tab.

use std::{collections::HashMap, sync::Arc};

use remuda_proto::{
    Error, SessionId,
    calls::{QueueItem, SessionRole},
    frames::{Placement, QueueEntry, StateItem},
};
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::{send, tap::States};
use crate::{admission::Principal, mux::Sink};

/// The page edits what it is given, so a message that the frame has cut is fetched whole.
async fn inbox(principal: &Principal, session: SessionId, items: Vec<QueueEntry>) -> Result<Value, Error> {
    let (mut next_turn, mut next_step) = (Vec::new(), Vec::new());
    for mut item in items {
        if item.truncated.is_some() {
            let (access, wanted) = (
                principal.reach(&session.into(), SessionRole::Viewer).await?,
                QueueItem { session_id: session.into(), item_id: item.id },
            );
            let Ok(whole) = access.ask(&wanted).await else { continue };
            item = whole.item;
        }
        if item.placement == Placement::Queued { &mut next_turn } else { &mut next_step }.push(item.message);
    }
    Ok(json!({"next-turn": next_turn, "next-step": next_step}))
}

pub async fn feed(principal: Principal, sink: Sink, _: Value) -> Result<(), Error> {
    send(&sink, json!({"type": "baseline", "value": {"projections": {}}}));
    let (shown, mut states, mut follows) =
        (Arc::<Notify>::default(), States::default(), HashMap::<SessionId, Sink>::new());
    sink.observe(&shown);
    shown.notify_one();
    loop {
        let item = tokio::select! {
            () = shown.notified() => {
                // A snapshot makes the page forget the queue, so each new one gets all values again.
                let now: HashMap<_, _> = sink.showing().into_iter().filter_map(|follow| Some((follow.session()?, follow))).collect();
                states.0.retain(|session, _| now.contains_key(session));
                for (session, follow) in &now {
                    if follows.get(session).is_none_or(|known| !known.is_open() || known.id() != follow.id()) {
                        states.open(&principal, *session, true).await?;
                    }
                }
                follows = now;
                continue;
            }
            item = states.next() => item?,
        };
        let (session, key, value, seq) = match item {
            StateItem::Projection { session_id, seq, key, value } => (session_id, key, value, seq),
            StateItem::Queue { session_id, seq, items, .. } => {
                (session_id, "inbox".to_owned(), inbox(&principal, session_id, items).await?, seq)
            }
            _ => continue,
        };
        // The stream of the log ends when access does.
        if follows.get(&session).is_some_and(Sink::is_open) {
            send(&sink, json!({"type": "projection", "sessionId": session, "key": key, "value": value, "seq": seq}));
        } else {
            shown.notify_one();
        }
    }
}
