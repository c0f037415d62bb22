//! Calls that read what is stored: the session list, and pages of a log.

use macro_rules_attribute::apply;

use crate::{Millis, Seq, SessionId, SessionRef, events::Event, frames::Projections, wire, wire_enum};

#[apply(wire!)]
#[derive(Default)]
pub struct List {
    /// The `nextCursor` of the page before.
    pub cursor: Option<String>,
}

/// Newest first.
#[apply(wire!)]
pub struct Listed {
    pub items: Vec<Row>,
    pub next_cursor: Option<String>,
}

#[apply(wire!)]
pub struct Row {
    pub session_id: SessionId,
    /// Rises with every change of this row. Of two copies, keep the higher.
    pub version: i64,
    /// When the last prompt came, or else when the session was made.
    pub updated_at: Millis,
    /// Always true: any session can be prompted.
    pub agent_available: bool,
    pub running: bool,
    /// An approval or a question waits for a person.
    pub waiting: bool,
    /// Nobody has prompted it yet.
    pub blank: bool,
    pub parent_session_id: Option<SessionId>,
    pub origin: Option<String>,
    /// Holds `title`.
    pub projections: CachedProjections,
}

#[apply(wire!)]
pub struct CachedProjections {
    pub kind: String,
    #[serde(flatten)]
    pub projections: Projections,
}

#[apply(wire_enum!)]
#[serde(tag = "kind")]
pub enum Address {
    Session { session_id: SessionRef },
    Subagent { parent_session_id: SessionRef, child_session_id: SessionRef },
}

impl Address {
    pub fn session(&self) -> &SessionRef {
        match self {
            Self::Session { session_id } | Self::Subagent { child_session_id: session_id, .. } => session_id,
        }
    }
}

impl From<SessionId> for Address {
    fn from(id: SessionId) -> Self {
        Self::Session { session_id: id.into() }
    }
}

/// How far back a page or a snapshot reaches.
#[apply(wire!)]
#[derive(Copy, Default, Eq)]
pub struct Extent {
    /// User and assistant messages: 50 by default, 500 at most.
    pub max_messages: Option<u32>,
    /// Stop earlier, at the first turn start where both minimums are met.
    pub turn_window: Option<TurnWindow>,
    /// Give only later events, if they fit. The answer then says `resumed`.
    pub after_seq: Option<Seq>,
}

#[apply(wire!)]
#[derive(Copy, Eq)]
pub struct TurnWindow {
    pub min_messages: u32,
    pub min_turns: u32,
}

#[apply(wire!)]
pub struct Page {
    pub address: Address,
    /// The newest event to give; by default the log's last.
    pub through_seq: Option<Seq>,
    /// Give only events before this one.
    pub before_seq: Option<Seq>,
    #[serde(flatten)]
    pub extent: Extent,
}

/// Events that are contiguous and ascending.
#[apply(wire!)]
pub struct Records {
    pub records: Vec<EventRecord>,
    /// Older events exist.
    pub has_more: bool,
    pub resumed: Option<bool>,
}

#[apply(wire!)]
pub struct EventRecord {
    pub event: Event,
}
