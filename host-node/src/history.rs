//! Pages of a stored log. They need no actor, so any node serves them.

use bytes::Bytes;
use remuda_log::paging::Window;
use remuda_proto::{
    Seq, SessionId,
    calls::{Extent, Page},
    frames,
    json::Object,
};
use remuda_store::{Result, Store};

/// Enough for the usual page in one read.
const OUTLINE_EVENTS: u32 = 256;

pub struct Slice {
    pub events: Vec<Vec<u8>>,
    /// The seq just before the first event.
    pub after: Seq,
}

/// The events that `extent` reaches, counting back from `through`.
pub async fn slice(store: &Store, session: SessionId, through: Seq, extent: Extent) -> Result<Slice> {
    let mut window = Window::new(extent);
    let (mut last, mut from, mut limit) = (None, through, OUTLINE_EVENTS);
    while from >= Seq::FIRST {
        let outline = store.outline(session, from, limit).await?;
        last = last.or(outline.first().map(|(seq, ..)| *seq));
        if outline.iter().try_for_each(|&(seq, landmark, bytes)| window.offer(seq, landmark, bytes)).is_break() {
            break;
        }
        (from, limit) = (outline.last().map_or(Seq::NONE, |(seq, ..)| seq.previous()), limit * 4);
    }
    Ok(match window.first().zip(last) {
        Some((first, last)) => Slice { events: store.events(session, first..=last).await?, after: first.previous() },
        None => Slice { events: Vec::new(), after: last.unwrap_or(Seq::NONE) },
    })
}

pub async fn page(store: &Store, session: SessionId, request: &Page) -> Result<Bytes> {
    let through = request.through_seq.unwrap_or(Seq::MAX).min(request.before_seq.map_or(Seq::MAX, Seq::previous));
    let Slice { events, after } = slice(store, session, through, request.extent).await?;
    let page = Object::default().raw_list("records", events.iter().map(|event| frames::record(event)));
    let page = page.field("hasMore", &(after >= Seq::FIRST));
    Ok(if request.extent.after_seq == Some(after) { page.field("resumed", &true) } else { page }.finish())
}
