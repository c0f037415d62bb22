//! Calls that read what is stored: the session list, and pages of a log.

use macro_rules_attribute::apply;

use super::SessionRole;
use crate::{Millis, Seq, SessionId, SessionRef, cards::ToolView, events::Event, frames::Projections, wire, wire_enum};

#[apply(wire!)]
#[derive(Default)]
pub struct List {
    /// The `nextCursor` of the page before.
    pub cursor: Option<String>,
    /// List the archived sessions instead of the others.
    pub archived: Option<bool>,
}

/// Pinned first, then newest first.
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
    pub pinned: bool,
    pub archived: bool,
    /// What it was forked from, or with `origin: "subagent"`, what started it.
    pub parent_session_id: Option<SessionId>,
    pub origin: Option<String>,
    /// The caller's.
    pub role: SessionRole,
    /// The name of the person who owns it, if that is somebody else.
    pub owner: Option<String>,
    /// Somebody besides its owner can see it.
    pub shared: bool,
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

/// How far back a page or a snapshot reaches, and what it holds.
#[apply(wire!)]
#[derive(Copy, Default, Eq)]
pub struct Extent {
    /// User and assistant messages: 50 by default, 500 at most.
    pub max_messages: Option<u32>,
    /// Stop earlier, at the first turn start where both minimums are met.
    pub turn_window: Option<TurnWindow>,
    /// Give only later events, if they fit. The answer then says `resumed`.
    pub after_seq: Option<Seq>,
    /// Add a `view` to each tool event's record.
    pub views: Option<bool>,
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
    pub view: Option<ToolView>,
}

/// Finds the messages and titles that hold every word of the query, or in Chinese, Japanese and Korean, every pair of
/// neighbouring characters. The last word may be unfinished.
#[apply(wire!)]
pub struct Search {
    pub query: String,
}

/// The newest hit of each session, most recently prompted session first.
#[apply(wire!)]
pub struct Found {
    pub items: Vec<Hit>,
    pub has_more: bool,
}

#[apply(wire!)]
pub struct Hit {
    pub session_id: SessionId,
    pub seq: Seq,
    pub snippet: String,
    pub row: Row,
}

#[apply(wire!)]
pub struct Pin {
    pub session_id: SessionRef,
    pub pinned: bool,
}

#[apply(wire!)]
pub struct Archive {
    pub session_id: SessionRef,
    pub archived: bool,
}

/// Removes a session with its subagents, files and attachments, for good. Its forks stay.
#[apply(wire!)]
pub struct Delete {
    pub session_id: SessionRef,
}

/// Copies the log and the files as they were at the end of a turn.
#[apply(wire!)]
pub struct Fork {
    pub session_id: SessionRef,
    /// The last turn that ended at or before this seq; by default the newest.
    pub at_seq: Option<Seq>,
}

/// The answer of `POST /api/session.import`.
#[apply(wire!)]
pub struct ImportResult {
    pub session_id: SessionId,
    /// What was left out or closed.
    pub warnings: Option<Vec<String>>,
}
