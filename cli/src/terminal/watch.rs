//! A session as it happens, across lost connections: each event once and in order, the reply while it is written, and
//! what waits for a person in it and in its subagents.

use std::{collections::HashSet, time::Duration};

use futures_util::{
    StreamExt,
    stream::{self, BoxStream, SelectAll},
};
use remuda_client::{Client, Error, Items, Socket};
use remuda_proto::{
    ErrorCode, Seq, SessionId,
    calls::{EventRecord, Extent, Page},
    frames::*,
    projections::SubagentEntry,
    stream::{Chunk, Packed},
};
use serde::Deserialize;
use tokio::sync::mpsc;

pub enum Happening {
    Event(Box<EventRecord>),
    /// The history has come, and all that follows is new.
    Current,
    /// More of an attempt's text, or with `whole`, all of it so far.
    Text {
        attempt: String,
        text: String,
        whole: bool,
    },
    Pending {
        session: SessionId,
        approvals: Vec<PendingApproval>,
        questions: Vec<PendingQuestion>,
    },
    Disconnected,
}

pub type Happenings = mpsc::UnboundedReceiver<Result<Happening, Error>>;

struct Watch {
    client: Client,
    session: SessionId,
    history: u32,
    live: bool,
    cursor: Option<Seq>,
    connected: bool,
    out: mpsc::UnboundedSender<Result<Happening, Error>>,
}

/// It begins with the last `history` messages. Only a lasting error ends it.
pub fn watch(client: &Client, session: SessionId, history: u32, live: bool) -> Happenings {
    let (out, happenings) = mpsc::unbounded_channel();
    let mut watch = Watch { client: client.clone(), session, history, live, cursor: None, connected: false, out };
    tokio::spawn(async move {
        let mut pause = Duration::ZERO;
        loop {
            let Err(error) = watch.connection().await;
            if !error.is_transient() {
                return watch.out.send(Err(error));
            }
            if std::mem::take(&mut watch.connected) {
                watch.tell(Happening::Disconnected);
                pause = Duration::ZERO;
            }
            pause = (pause * 2).clamp(Duration::from_millis(100), Duration::from_secs(2));
            tokio::time::sleep(pause).await;
        }
    });
    happenings
}

/// A subagent is logged a moment before it exists, and a fork has none of those that its log names.
fn states(socket: &Socket, session: SessionId) -> BoxStream<'static, Result<StateItem, Error>> {
    let (socket, args) = (socket.clone(), WatchState { session_id: session.into() });
    let next = async |(socket, args, mut items): (Socket, WatchState, Items<StateItem>)| {
        let mut pause = Duration::from_millis(50);
        loop {
            match items.next().await {
                Err(error) if error.code() == Some(ErrorCode::SessionNotFound) => tokio::time::sleep(pause).await,
                item => return Some((item.transpose()?, (socket, args, items))),
            }
            (pause, items) = (pause * 2, socket.open(&args));
        }
    };
    let items = socket.open(&args);
    stream::unfold((socket, args, items), next).boxed()
}

impl Watch {
    fn tell(&self, happening: Happening) {
        let _ = self.out.send(Ok(happening));
    }

    async fn connection(&mut self) -> Result<std::convert::Infallible, Error> {
        /// Only a session's newest subagents can still be at work.
        const SUBAGENTS: usize = 8;
        let socket = self.client.socket().await?;
        let max_messages = self.cursor.is_none().then_some(self.history);
        let extent = Extent { after_seq: self.cursor, max_messages, views: Some(true), turn_window: None };
        let mut log = socket.open(&Follow { address: self.session.into(), assistant_stream: Some(self.live), extent });
        let (mut all, mut watched) = (SelectAll::from_iter([states(&socket, self.session)]), HashSet::new());
        loop {
            tokio::select! {
                biased;
                item = log.next() => self.take(item?.ok_or(Error::Closed)?).await?,
                Some(item) = all.next(), if self.connected => match item? {
                    StateItem::Pending { session_id, approvals, questions, .. } => {
                        self.tell(Happening::Pending { session: session_id, approvals, questions });
                    }
                    StateItem::Projection { key, value, .. } if key == "subagentCatalog" => {
                        // Starting afresh drops the streams of those that are long done.
                        if watched.len() > 16 * SUBAGENTS {
                            self.connected = false;
                            return Err(Error::Closed);
                        }
                        let newest = Vec::<SubagentEntry>::deserialize(value)?.into_iter().rev().take(SUBAGENTS);
                        let children = newest.filter_map(|child| child.id.parse().ok().map(SessionId));
                        all.extend(children.filter(|child| watched.insert(*child)).map(|child| states(&socket, child)));
                    }
                    _ => {}
                },
            }
        }
    }

    async fn take(&mut self, item: FollowItem) -> Result<(), Error> {
        match item {
            FollowItem::Snapshot(snapshot) => {
                let mut records = snapshot.page.records;
                // More has happened meanwhile than a snapshot holds.
                while let Some((cursor, first)) = self.cursor.zip(records.first().map(|record| record.event.seq))
                    && first > cursor.next()
                {
                    let extent = Extent { after_seq: Some(cursor), views: Some(true), ..Extent::default() };
                    let page =
                        Page { address: self.session.into(), through_seq: None, before_seq: Some(first), extent };
                    records.splice(..0, self.client.call(&page).await?.records);
                }
                let unseen = records.into_iter().filter(|record| Some(record.event.seq) > self.cursor);
                unseen.for_each(|record| self.tell(Happening::Event(Box::new(record))));
                (self.cursor, self.connected) = (Some(snapshot.cursor), true);
                self.tell(Happening::Current);
                if let Some(open) = snapshot.assistant_stream.and_then(|live| live.active_attempt) {
                    let texts = |packed| match packed {
                        Packed::TextChunks(run) => run.texts.concat(),
                        Packed::Chunk { chunk: Chunk::TextDelta { text, .. }, .. } => text,
                        _ => String::new(),
                    };
                    self.tell(Happening::Text {
                        attempt: open.start.attempt_id,
                        text: open.stream.into_iter().map(texts).collect(),
                        whole: true,
                    });
                }
            }
            FollowItem::Event(record) => {
                self.cursor = Some(record.event.seq);
                self.tell(Happening::Event(record));
            }
            FollowItem::AssistantStream { frame } => {
                if let LiveBody::Chunk { attempt_id, chunk: Chunk::TextDelta { text, .. }, .. } = frame.body {
                    self.tell(Happening::Text { attempt: attempt_id, text, whole: false });
                }
            }
        }
        Ok(())
    }
}
