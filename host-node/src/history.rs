//! Pages of a stored log. They need no actor, so any node serves them.

use std::collections::HashMap;

use bytes::Bytes;
use remuda_log::paging::Window;
use remuda_proto::{
    Seq, SessionId,
    calls::{Extent, Page},
    events::{Body, Event, Landmark},
    frames,
    json::{self, Object},
};
use remuda_store::Store;

use crate::session::Stop;

/// Enough for the usual page in one read.
const OUTLINE_EVENTS: u32 = 256;

pub struct Slice {
    /// Each event, with its view if it is a tool's and views were asked for.
    pub events: Vec<(Vec<u8>, Option<Bytes>)>,
    /// The seq just before the first event.
    pub after: Seq,
}

/// The events that `extent` reaches, counting back from `through`.
pub async fn slice(store: &Store, session: SessionId, through: Seq, extent: Extent) -> Result<Slice, Stop> {
    let (mut window, mut tools) = (Window::new(extent), Vec::new());
    let (mut last, mut from, mut limit) = (None, through, OUTLINE_EVENTS);
    while from >= Seq::FIRST {
        let outline = store.outline(session, from, limit).await?;
        last = last.or(outline.first().map(|(seq, ..)| *seq));
        tools.extend(outline.iter().filter(|(_, landmark, _)| *landmark == Landmark::Tool).map(|(seq, ..)| *seq));
        if outline.iter().try_for_each(|&(seq, landmark, bytes)| window.offer(seq, landmark, bytes)).is_break() {
            break;
        }
        (from, limit) = (outline.last().map_or(Seq::NONE, |(seq, ..)| seq.previous()), limit * 4);
    }
    let Some((first, last)) = window.first().zip(last) else {
        return Ok(Slice { events: Vec::new(), after: last.unwrap_or(Seq::NONE) });
    };
    let mut events: Vec<_> = store.events(session, first..=last).await?.into_iter().map(|json| (json, None)).collect();
    if extent.views == Some(true) {
        let positions = tools.into_iter().rev().filter_map(|seq| usize::try_from(seq.0 - first.0).ok()).collect();
        add_views(store, session, &mut events, positions).await?;
    }
    Ok(Slice { events, after: first.previous() })
}

/// A result's view needs its call, which may be on an earlier page.
async fn add_views(
    store: &Store,
    session: SessionId,
    events: &mut [(Vec<u8>, Option<Bytes>)],
    positions: Vec<usize>,
) -> Result<(), Stop> {
    let mut calls = HashMap::new();
    for position in positions {
        let Some((json, view)) = events.get_mut(position) else { continue };
        let event = Event::decode(json)?;
        match (event.body, event.source_event_seqs.as_deref()) {
            (Body::ToolCall(call), _) => {
                *view = Some(json::encode(&remuda_tools::call_view(&call)));
                calls.insert(event.seq, call);
            }
            (Body::ToolResult(result), seqs) => {
                let seq = seqs.and_then(<[Seq]>::first).copied().unwrap_or(Seq::NONE);
                let call = match calls.remove(&seq) {
                    Some(call) => Some(Body::ToolCall(call)),
                    None => store
                        .events_at(session, &[seq])
                        .await?
                        .first()
                        .map(|json| Event::decode(json))
                        .transpose()?
                        .map(|call| call.body),
                };
                let (name, arguments) = if let Some(Body::ToolCall(call)) = call {
                    (call.name, call.arguments)
                } else {
                    Default::default()
                };
                *view = Some(json::encode(&remuda_tools::result_view(&name, &arguments, &result)));
            }
            _ => {}
        }
    }
    Ok(())
}

pub async fn page(store: &Store, session: SessionId, request: &Page) -> Result<Bytes, Stop> {
    let through = request.through_seq.unwrap_or(Seq::MAX).min(request.before_seq.map_or(Seq::MAX, Seq::previous));
    let Slice { events, after } = slice(store, session, through, request.extent).await?;
    let page = Object::default()
        .raw_list("records", events.iter().map(|(event, view)| frames::record(event, view.as_deref())));
    let page = page.field("hasMore", &(after >= Seq::FIRST));
    Ok(if request.extent.after_seq == Some(after) { page.field("resumed", &true) } else { page }.finish())
}
