//! What waits to be written to one socket. A value is encoded once and shared by every tab that gets it.

mod showing;

use std::{
    collections::VecDeque,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    task::Waker,
};

use bytes::Bytes;
use parking_lot::Mutex;
use remuda_proto::{
    Error, SessionId,
    json::{self, Object},
    limits,
};
use tokio::sync::Notify;

/// A frame is `head`, `value` and a closing brace.
pub struct Entry {
    pub head: Bytes,
    pub value: Bytes,
    /// It ends its stream, with an error or without.
    pub is_last: bool,
    /// `None` for an error, which is sent whatever became of the stream.
    stream: Option<Arc<Stream>>,
}

impl Entry {
    fn weight(&self) -> usize {
        size_of::<Self>() + self.head.len() + self.value.len()
    }
}

#[derive(Default)]
pub struct Outbox {
    queue: Mutex<Queue>,
    showing: Mutex<showing::Showing>,
}

#[derive(Default)]
struct Queue {
    entries: VecDeque<Entry>,
    bytes: usize,
    writer: Option<Waker>,
}

struct Stream {
    id: String,
    item_head: Bytes,
    closed: AtomicBool,
    /// Its share of the queue's bytes.
    backlog: AtomicUsize,
    producer: OnceLock<Arc<Notify>>,
    session: OnceLock<SessionId>,
}

/// The writing end of one stream.
#[derive(Clone)]
pub struct Sink {
    outbox: Arc<Outbox>,
    stream: Arc<Stream>,
}

/// A frame up to where its last field's value goes.
fn head(kind: &'static str, id: &str, key: &'static str) -> Bytes {
    let whole = Object::typed(kind).field("streamId", id).raw(key, b"").finish();
    Bytes::copy_from_slice(&whole[..whole.len() - 1])
}

impl Outbox {
    /// Takes the next frame. If there is none, `writer` is woken when one comes.
    pub fn pop(&self, writer: &Waker) -> Option<Entry> {
        let mut queue = self.queue.lock();
        let Some(entry) = queue.entries.pop_front() else {
            queue.entries.shrink_to(4);
            queue.writer = Some(writer.clone());
            return None;
        };
        queue.bytes -= entry.weight();
        entry.stream.as_ref().map(|stream| stream.backlog.fetch_sub(entry.weight(), Relaxed));
        Some(entry)
    }

    /// More last frames wait than ending streams can make room for: the client opens streams and does not read.
    pub fn is_jammed(&self) -> bool {
        self.queue.lock().bytes > 2 * limits::SOCKET_BACKLOG_BYTES
    }
}

impl Queue {
    fn push(&mut self, entry: Entry) {
        self.bytes += entry.weight();
        entry.stream.as_ref().map(|stream| stream.backlog.fetch_add(entry.weight(), Relaxed));
        self.entries.push_back(entry);
    }

    /// Returns whether the stream was open.
    fn close(&mut self, stream: &Stream) -> bool {
        // In this order, or a producer that wakes at once finds the stream open and keeps it for ever.
        let was_open = !stream.closed.swap(true, Relaxed);
        stream.producer.get().inspect(|producer| producer.notify_one());
        was_open
    }

    fn discard(&mut self, stream: &Arc<Stream>) {
        if stream.backlog.load(Relaxed) > 0 {
            self.entries.retain(|entry| !entry.stream.as_ref().is_some_and(|own| Arc::ptr_eq(own, stream)));
            self.bytes -= stream.backlog.swap(0, Relaxed);
        }
    }

    fn fail(&mut self, stream: &Arc<Stream>, error: &Error) {
        // One that has ended fails too, if its end is not out yet.
        let loses = stream.backlog.load(Relaxed) > 0;
        self.discard(stream);
        if self.close(stream) || loses {
            let head = head("error", &stream.id, "error");
            self.push(Entry { head, value: json::encode(error), is_last: true, stream: None });
        }
    }

    fn end_heaviest(&mut self) {
        let streams = self.entries.iter().filter_map(|entry| entry.stream.as_ref());
        if let Some(heaviest) = streams.max_by_key(|stream| stream.backlog.load(Relaxed)).cloned() {
            metrics::counter!("remuda_stream_overflows_total").increment(1);
            self.fail(&heaviest, &Error::overflow());
        }
    }
}

impl Sink {
    pub fn new(outbox: Arc<Outbox>, id: String) -> Self {
        let (item_head, (closed, backlog, producer, session)) = (head("item", &id, "value"), Default::default());
        Self { outbox, stream: Arc::new(Stream { id, item_head, closed, backlog, producer, session }) }
    }

    pub fn id(&self) -> &str {
        &self.stream.id
    }

    /// The session that the stream is about, if it is about one.
    pub fn session(&self) -> Option<SessionId> {
        self.stream.session.get().copied()
    }

    pub fn set_session(&self, session: SessionId) {
        let _ = self.stream.session.set(session);
    }

    pub fn is_open(&self) -> bool {
        !self.stream.closed.load(Relaxed)
    }

    /// Whether it is open, or some task still works for it.
    pub fn is_in_use(&self) -> bool {
        self.is_open() || Arc::strong_count(&self.stream) > 1
    }

    /// `producer` is notified when the stream closes, for any reason.
    pub fn on_close(&self, producer: &Arc<Notify>) {
        self.change(|_| {
            let _ = self.stream.producer.set(producer.clone());
            if !self.is_open() {
                producer.notify_one();
            }
        });
    }

    /// Never waits. A reader that is too far behind loses its heaviest stream.
    pub fn send<'a>(&self, values: impl IntoIterator<Item = &'a Bytes>) {
        self.change(|queue| {
            for value in values.into_iter().take_while(|_| self.is_open()) {
                let stream = Some(self.stream.clone());
                queue.push(Entry { head: self.stream.item_head.clone(), value: value.clone(), is_last: false, stream });
                if queue.bytes > limits::SOCKET_BACKLOG_BYTES {
                    queue.end_heaviest();
                }
            }
        });
    }

    /// The bytes of this stream that wait to be written.
    pub fn backlog(&self) -> usize {
        self.stream.backlog.load(Relaxed)
    }

    /// Ends the stream after what is queued for it.
    pub fn end(&self) {
        self.change(|queue| {
            if queue.close(&self.stream) {
                let head = Bytes::from_static(br#"{"type":"end","streamId":"#);
                let stream = Some(self.stream.clone());
                queue.push(Entry { head, value: json::encode(&self.stream.id), is_last: true, stream });
            }
        });
    }

    pub fn fail(&self, error: &Error) {
        self.change(|queue| queue.fail(&self.stream, error));
    }

    /// The client no longer wants the stream, or what is queued for it.
    pub fn cancel(&self) {
        self.change(|queue| {
            queue.discard(&self.stream);
            queue.close(&self.stream);
        });
    }

    fn change(&self, edit: impl FnOnce(&mut Queue)) {
        let mut queue = self.outbox.queue.lock();
        edit(&mut queue);
        let writer = if queue.entries.is_empty() { None } else { queue.writer.take() };
        drop(queue);
        writer.into_iter().for_each(Waker::wake);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_is_closed_by_the_time_that_its_producer_wakes() {
        struct Producer(Sink, AtomicBool);
        impl std::task::Wake for Producer {
            fn wake(self: Arc<Self>) {
                self.1.store(!self.0.is_open(), Relaxed);
            }
        }
        let (sink, left) = (Sink::new(Arc::default(), "log".into()), Arc::<Notify>::default());
        sink.on_close(&left);
        let producer = Arc::new(Producer(sink.clone(), AtomicBool::new(false)));
        let (mut waiting, waker) = (std::pin::pin!(left.notified()), Waker::from(producer.clone()));
        assert!(waiting.as_mut().poll(&mut std::task::Context::from_waker(&waker)).is_pending());
        sink.cancel();
        assert!(producer.1.load(Relaxed));
    }

    #[test]
    fn a_full_backlog_fails_the_heaviest_stream_even_after_its_end_and_spares_the_others() {
        let outbox = Arc::<Outbox>::default();
        let (heavy, light) = (Sink::new(outbox.clone(), "heavy".into()), Sink::new(outbox.clone(), "light".into()));
        heavy.send([&Bytes::from(vec![b'1'; limits::SOCKET_BACKLOG_BYTES - 1000])]);
        heavy.end();
        light.send([&Bytes::from(vec![b'2'; 2000])]);
        assert!(light.is_open() && !heavy.is_open());
        let heads: Vec<_> = std::iter::from_fn(|| outbox.pop(Waker::noop())).map(|entry| entry.head).collect();
        assert_eq!(
            heads,
            [r#"{"type":"item","streamId":"light","value":"#, r#"{"type":"error","streamId":"heavy","error":"#]
        );
    }
}
