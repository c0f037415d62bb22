//! The arguments and items of streams.

use std::collections::BTreeMap;

use bytes::Bytes;
use macro_rules_attribute::apply;
use serde_json::Value;

use crate::{
    Millis, Seq, SessionId, SessionRef, UserId,
    calls::{Address, EventRecord, Extent, Records, Row},
    events::{ApprovalSubject, Header, JobStatus, Question},
    json::Object,
    message::Message,
    stream::{Chunk, Packed},
    wire, wire_enum,
};

#[apply(wire!)]
pub struct Follow {
    pub address: Address,
    /// Also send the reply while it is written.
    pub assistant_stream: Option<bool>,
    #[serde(flatten)]
    pub extent: Extent,
}

/// A snapshot first; then events whose `seq` rises by one, mixed with live frames.
#[apply(wire_enum!)]
#[serde(tag = "type")]
pub enum FollowItem {
    Snapshot(Box<Snapshot>),
    Event(Box<EventRecord>),
    AssistantStream { frame: Box<LiveFrame> },
}

/// A stored event as an item of a stream or a page.
pub fn record(event_json: &[u8], view_json: Option<&[u8]>) -> Bytes {
    let record = Object::typed("event").raw("event", event_json);
    view_json.into_iter().fold(record, |record, view| record.raw("view", view)).finish()
}

#[apply(wire!)]
pub struct Snapshot {
    pub header: Header,
    /// The newest seq.
    pub cursor: Seq,
    #[serde(flatten)]
    pub page: Records,
    pub projections: Projections,
    pub assistant_stream: Option<LiveBaseline>,
}

#[apply(wire!)]
pub struct Projections {
    pub as_of_seq: Seq,
    #[ts(type = "Record<string, unknown>")]
    pub values: BTreeMap<String, Value>,
}

#[apply(wire!)]
pub struct LiveBaseline {
    pub revision: u64,
    pub active_attempt: Option<ActiveAttempt>,
}

/// The part of a reply that was sent before the tab joined.
#[apply(wire!)]
pub struct ActiveAttempt {
    #[serde(flatten)]
    pub start: AttemptStart,
    pub next_index: u32,
    pub stream: Vec<Packed>,
}

#[apply(wire!)]
pub struct AttemptStart {
    pub attempt_id: String,
    pub turn: u32,
    pub step: u32,
    pub started_after_seq: Seq,
}

#[apply(wire!)]
pub struct LiveFrame {
    /// Rises by one on every frame of a stream.
    pub revision: u64,
    #[serde(flatten)]
    pub body: LiveBody,
}

/// `index` counts an attempt's chunks from 0; on `end` it is their number.
#[apply(wire_enum!)]
#[serde(tag = "type")]
pub enum LiveBody {
    Start(AttemptStart),
    Chunk { attempt_id: String, index: u32, time: Millis, chunk: Chunk },
    End { attempt_id: String, index: u32, outcome: AttemptOutcome },
}

#[apply(wire_enum!)]
#[serde(tag = "kind")]
pub enum AttemptOutcome {
    /// The event at `seq`, which was sent just before, takes the attempt's place.
    Committed {
        event_type: String,
        seq: Seq,
    },
    Abandoned,
}

#[apply(wire!)]
pub struct WatchState {
    pub session_id: SessionRef,
}

/// Whole values. For each kind and key, `seq` is the event that last changed the value, and never falls.
#[apply(wire_enum!)]
#[serde(tag = "type")]
pub enum StateItem {
    #[serde(rename = "session/subscribed")]
    Subscribed { session_id: SessionId, last_seq: Seq },
    #[serde(rename = "session/queue")]
    Queue { session_id: SessionId, seq: Seq, paused: bool, items: Vec<QueueEntry> },
    #[serde(rename = "session/jobs")]
    Jobs { session_id: SessionId, seq: Seq, jobs: Vec<JobRow> },
    #[serde(rename = "session/pending")]
    Pending { session_id: SessionId, seq: Seq, approvals: Vec<PendingApproval>, questions: Vec<PendingQuestion> },
    #[serde(rename = "session/projection")]
    Projection {
        session_id: SessionId,
        seq: Seq,
        key: String,
        #[ts(type = "unknown")]
        value: Value,
    },
    #[serde(rename = "session/presence")]
    Presence { session_id: SessionId, users: Vec<PresentUser> },
}

#[apply(wire!)]
pub struct QueueEntry {
    pub id: String,
    pub placement: Placement,
    pub message: Message,
    /// The text is cut; `session/queueItem` gives it whole.
    pub truncated: Option<bool>,
}

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum Placement {
    Queued,
    Steering,
    /// Injected by the host, for the next step.
    Context,
}

/// A running command, or a background job that ended lately.
#[apply(wire!)]
pub struct JobRow {
    pub id: String,
    pub kind: String,
    pub label: String,
    pub status: JobStatus,
    pub detail: Option<String>,
    pub started_at: Millis,
    pub finished_at: Option<Millis>,
    /// The tool call that started it.
    pub call_id: Option<String>,
    pub background: bool,
}

#[apply(wire!)]
pub struct PendingApproval {
    pub approval_id: String,
    pub call_id: String,
    pub tool_name: String,
    pub reason: Option<String>,
    /// Set when it is not the call itself that needs approval.
    pub subject: Option<ApprovalSubject>,
}

#[apply(wire!)]
pub struct PendingQuestion {
    pub question_id: String,
    pub call_id: String,
    pub questions: Vec<Question>,
}

#[apply(wire!)]
pub struct FollowJob {
    pub session_id: SessionRef,
    pub job_id: String,
    /// The byte of the output to start at.
    pub from: Option<u64>,
}

/// `opened`, then output, then `status` when the job has ended, and with it the stream.
#[apply(wire_enum!)]
#[serde(tag = "type")]
pub enum JobItem {
    Opened { job: OpenedJob, from: u64 },
    Output { chunks: Vec<OutputChunk>, next: u64 },
    Status { job: JobRow },
}

#[apply(wire!)]
pub struct OpenedJob {
    #[serde(flatten)]
    pub row: JobRow,
    pub output: OutputExtent,
}

/// Byte offsets.
#[apply(wire!)]
pub struct OutputExtent {
    /// Always 0: no output is dropped from the start.
    pub earliest: u64,
    /// Where the stream's first piece ends.
    pub total: u64,
}

#[apply(wire!)]
pub struct OutputChunk {
    /// Its first byte's offset.
    pub at: u64,
    pub text: String,
    /// Always `stdout`: a command's two outputs share one pipe, so that they keep their order.
    pub channel: String,
}

#[apply(wire!)]
pub struct PresentUser {
    pub id: UserId,
    pub name: String,
    pub tabs: u32,
}

#[apply(wire!)]
#[derive(Default)]
pub struct WatchIndex {}

/// Every change after `ready` is sent, so list the sessions once it has come.
#[apply(wire_enum!)]
#[serde(tag = "type")]
pub enum IndexItem {
    Ready,
    Upsert { row: Box<Row> },
    Remove { session_id: SessionId },
}
