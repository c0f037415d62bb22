//! Turns a host's items into the frames of `session/follow`. The numbering and the ends of attempts are made here, so
//! they carry on unbroken when the owner changes.

use bytes::Bytes;
use remuda_proto::{
    Seq,
    frames::{self, AttemptOutcome, LiveBody},
    grpc,
    json::{self, Object},
};

#[derive(Clone)]
pub struct Frame {
    pub value: Bytes,
    /// Only for tabs that asked for `assistantStream`.
    pub live: bool,
    /// The value for tabs that asked for `views`, where that differs.
    pub viewed: Option<Bytes>,
}

#[derive(Default)]
pub struct Relay {
    /// `None` until the first mark.
    cursor: Option<Seq>,
    pub revision: u64,
    /// The open attempt's id, and the number of its chunks.
    attempt: Option<(String, u32)>,
    /// Encoded, and not yet handed to tabs.
    pub frames: Vec<Frame>,
}

impl Relay {
    pub fn resume_point(&self) -> Option<grpc::Resume> {
        let (attempt_id, next_index) = self.attempt.clone().unwrap_or_default();
        Some(grpc::Resume { cursor: self.cursor?.0, attempt_id, next_index })
    }

    /// Returns false if the event is not the next one.
    pub fn record(&mut self, record: grpc::Record) -> bool {
        let seq = Seq(record.seq);
        if self.cursor.map(Seq::next) != Some(seq) {
            return false;
        }
        self.cursor = Some(seq);
        let viewed =
            (!record.view_json.is_empty()).then(|| frames::record(&record.event_json, Some(&record.view_json)));
        self.frames.push(Frame { value: frames::record(&record.event_json, None), live: false, viewed });
        if let Some(settles) = record.settles.filter(|settles| self.is_open(&settles.attempt_id)) {
            self.end(AttemptOutcome::Committed { event_type: settles.event_type, seq });
        }
        true
    }

    pub fn start(&mut self, start: grpc::Start) {
        self.end(AttemptOutcome::Abandoned);
        self.attempt = Some((start.attempt_id, 0));
        self.live(&start.json);
    }

    pub fn chunk(&mut self, chunk: &[u8]) {
        if let Some((_, chunks)) = &mut self.attempt {
            *chunks += 1;
            self.live(chunk);
        }
    }

    /// An attempt that the owner does not know was cut off with an earlier owner.
    pub fn mark(&mut self, mark: &grpc::Mark) {
        if !mark.attempt.as_ref().is_some_and(|attempt| self.is_open(&attempt.id)) {
            self.end(AttemptOutcome::Abandoned);
        }
        self.cursor = Some(Seq(mark.cursor));
        self.attempt = mark.attempt.as_ref().map(|attempt| (attempt.id.clone(), attempt.next_index));
    }

    fn is_open(&self, id: &str) -> bool {
        self.attempt.as_ref().is_some_and(|(open, _)| open == id)
    }

    fn end(&mut self, outcome: AttemptOutcome) {
        if let Some((attempt_id, index)) = self.attempt.take() {
            self.live(&json::encode(&LiveBody::End { attempt_id, index, outcome }));
        }
    }

    fn live(&mut self, body: &[u8]) {
        self.revision += 1;
        let frame = Object::default().merge(body).field("revision", &self.revision).finish();
        self.frames.push(Frame {
            value: Object::typed("assistant-stream").raw("frame", &frame).finish(),
            live: true,
            viewed: None,
        });
    }
}
