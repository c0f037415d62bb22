//! A model call in progress, as tabs see it.

use remuda_log::{packing, reply::Reply};
use remuda_proto::{
    Millis,
    frames::{AttemptStart, LiveBody},
    grpc::{self, item::Kind},
    json::{self, Object},
    stream::Chunk,
};

use super::pacing::Pacing;

pub struct Attempt {
    start: AttemptStart,
    pub reply: Reply,
    /// The number of chunks sent.
    pub next_index: u32,
    pub pacing: Pacing,
}

fn chunk_item(attempt_id: &str, index: u32, time: Millis, chunk: &Chunk) -> Kind {
    let frame = Object::typed("chunk").field("attemptId", attempt_id).field("index", &index);
    Kind::ChunkJson(frame.field("time", &time).field("chunk", chunk).finish())
}

impl Attempt {
    pub fn new(start: AttemptStart) -> Self {
        Self { start, reply: Reply::default(), next_index: 0, pacing: Pacing::default() }
    }

    pub fn id(&self) -> &str {
        &self.start.attempt_id
    }

    pub fn start(&self) -> Kind {
        let json = json::encode(&LiveBody::Start(self.start.clone()));
        Kind::Start(grpc::Start { attempt_id: self.id().to_owned(), json })
    }

    /// Numbers the chunks that are due, and encodes them if anybody will read them.
    pub fn drain(&mut self, encode: bool) -> Vec<Kind> {
        let (mut items, time) = (Vec::new(), remuda_proto::now());
        self.pacing.sent();
        self.reply.drain(time, |chunk| {
            items.extend(encode.then(|| chunk_item(&self.start.attempt_id, self.next_index, time, chunk)));
            self.next_index += 1;
        });
        items
    }

    pub fn baseline(&self) -> grpc::Attempt {
        let active = Object::default().merge(&json::encode(&self.start)).field("nextIndex", &self.next_index);
        let json = active.field("stream", self.reply.sent().packed()).finish();
        grpc::Attempt { id: self.id().to_owned(), next_index: self.next_index, json }
    }

    pub fn replay(&self, resume: &grpc::Resume) -> Vec<Kind> {
        let known = resume.attempt_id == self.id();
        let chunks = (0..).zip(packing::unpack(self.reply.sent().packed()));
        let missed = chunks.filter(|(index, _)| !known || *index >= resume.next_index);
        let missed = missed.map(|(index, (time, chunk))| chunk_item(self.id(), index, time, &chunk));
        (!known).then(|| self.start()).into_iter().chain(missed).collect()
    }
}
