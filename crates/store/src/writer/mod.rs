//! Group commit: a node puts all sessions' pending appends into one statement. There is no timer: the next batch
//! forms while the last ones commit.

mod statement;

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{StreamExt, stream::FuturesUnordered};
use remuda_proto::{CallKey, CheckpointId, Epoch, Millis, Seq, SessionId, Target, events::Landmark, limits::MIB};
use tokio::sync::{mpsc, oneshot};

use crate::{
    Result, Store,
    audit::Deed,
    connection::{Dedicated, within},
    listing::Listing,
    search::Terms,
    usage::Spent,
};

/// Batches in flight, each on a connection of its own. One can be written while another waits for the disk.
const LANES: usize = 2;
const BATCH_APPENDS: usize = 256;
const BATCH_BYTES: usize = 16 * MIB;
const COMMIT_TIMEOUT: Duration = Duration::from_secs(10);
const RETRY_PAUSE: Duration = Duration::from_millis(100);

/// What one session commits at once, or not at all.
pub struct Append {
    pub target: Target,
    pub epoch: Epoch,
    /// The seq of the first event, which must be the log's next.
    pub first: Seq,
    pub events: Vec<(Landmark, Bytes)>,
    /// The results of the calls that caused these events.
    pub calls: Vec<(CallKey, Bytes)>,
    pub needs_work: bool,
    /// Set when the list row changes.
    pub summary: Option<Summary>,
    /// The folds after the last event.
    pub checkpoint: Option<Vec<u8>>,
    /// The generation and id of the files' checkpoint that these events name.
    pub files: Option<(i64, CheckpointId)>,
    pub terms: Vec<(Seq, Terms)>,
    /// The model calls whose replies are among the events.
    pub spent: Vec<Spent>,
    pub deeds: Vec<Deed>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    pub title: Option<String>,
    pub last_prompt_at: Option<Millis>,
    pub running: bool,
    pub waiting: bool,
}

impl Append {
    fn last(&self) -> Seq {
        Seq(self.first.0 + self.events.len() as i64).previous()
    }

    fn bytes(&self) -> usize {
        self.events.iter().map(|(_, body)| body.len()).sum::<usize>() + self.checkpoint.as_ref().map_or(0, Vec::len)
    }
}

/// The append was not stored, and its author no longer speaks for the session.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the append was refused")]
pub struct Refused;

/// Holds the new list row if the append changed it.
type Outcome = Result<Option<Listing>, Refused>;

struct Waiting {
    append: Append,
    done: oneshot::Sender<Outcome>,
}

#[derive(Clone)]
pub struct Writer(mpsc::Sender<Waiting>);

impl Writer {
    /// The task ends when the last handle is dropped.
    pub fn spawn(store: &Store) -> Self {
        let (sender, receiver) = mpsc::channel(LANES * BATCH_APPENDS);
        let lanes = (0..LANES).map(|_| Lane { store: store.clone(), connection: store.dedicated() });
        tokio::spawn(run(receiver, lanes.collect()));
        Self(sender)
    }

    /// Answers once the outcome is known, which through an outage of Postgres is when that ends.
    pub async fn append(&self, mut append: Append) -> Outcome {
        // Usage counts only beside a new event or call, which a second try does not bring.
        if !append.spent.is_empty() && append.events.is_empty() && append.calls.is_empty() {
            append.calls.push((CallKey::fresh(), Bytes::new()));
        }
        let (done, outcome) = oneshot::channel();
        self.0.send(Waiting { append, done }).await.map_err(|_| Refused)?;
        outcome.await.unwrap_or(Err(Refused))
    }
}

/// The lane that was used last is used next, so a quiet node keeps one connection warm and opens no other.
async fn run(mut receiver: mpsc::Receiver<Waiting>, mut idle: Vec<Lane>) {
    let (mut queue, mut busy, mut writing) = (Vec::new(), HashSet::new(), FuturesUnordered::new());
    loop {
        while !idle.is_empty()
            && let batch = take_batch(&mut queue, &mut busy)
            && let Some(lane) = idle.pop_if(|_| !batch.is_empty())
        {
            let sessions: Vec<_> = batch.iter().map(|waiting| waiting.append.target.session).collect();
            writing.push(async move { (lane.write(batch).await, sessions) });
        }
        tokio::select! {
            Some((lane, sessions)) = writing.next() => {
                idle.push(lane);
                sessions.iter().for_each(|session| _ = busy.remove(session));
            }
            1.. = receiver.recv_many(&mut queue, BATCH_APPENDS), if !idle.is_empty() => {}
            else => return,
        }
    }
}

/// A statement can update a row only once, and lanes keep no order, so a session has one append in flight.
fn take_batch(queue: &mut Vec<Waiting>, busy: &mut HashSet<SessionId>) -> Vec<Waiting> {
    let (mut count, mut bytes) = (0, 0);
    let fits = |waiting: &mut Waiting| {
        let fits = count < BATCH_APPENDS && bytes < BATCH_BYTES && busy.insert(waiting.append.target.session);
        if fits {
            (count, bytes) = (count + 1, bytes + waiting.append.bytes());
        }
        fits
    };
    queue.extract_if(.., fits).collect()
}

struct Lane {
    store: Store,
    connection: Dedicated,
}

impl Lane {
    async fn write(mut self, mut batch: Vec<Waiting>) -> Self {
        if self.settle(&mut batch).await.is_err() {
            // Find the append that Postgres will not take, so that it fails alone.
            for waiting in batch {
                let session = waiting.append.target.session;
                if let Err(error) = self.settle(&mut vec![waiting]).await {
                    tracing::error!(%session, %error, "Postgres rejected an append");
                }
            }
        }
        self
    }

    /// Sends the batch until its outcome is known, then answers and empties it.
    async fn settle(&mut self, batch: &mut Vec<Waiting>) -> Result<()> {
        let (mut in_doubt, began) = (false, std::time::Instant::now());
        let outcomes = loop {
            match self.commit(batch, in_doubt).await {
                Err(error) if error.is_transient() => {
                    if !std::mem::replace(&mut in_doubt, true) {
                        tracing::warn!(%error, "appends wait for Postgres");
                    }
                    tokio::time::sleep(RETRY_PAUSE).await;
                }
                result => break result?,
            }
        };
        metrics::histogram!("remuda_commit_seconds").record(began.elapsed());
        metrics::counter!("remuda_commits_total").increment(1);
        for (waiting, outcome) in batch.drain(..).zip(outcomes) {
            match outcome {
                Ok(_) => {
                    metrics::counter!("remuda_events_appended_total").increment(waiting.append.events.len() as u64)
                }
                Err(Refused) => metrics::counter!("remuda_appends_refused_total").increment(1),
            }
            let _ = waiting.done.send(outcome);
        }
        Ok(())
    }

    async fn commit(&mut self, batch: &[Waiting], in_doubt: bool) -> Result<Vec<Outcome>> {
        let appends: Vec<_> = batch.iter().map(|waiting| &waiting.append).collect();
        let mut connection = self.connection.get().await?;
        let accepted = within(COMMIT_TIMEOUT, statement::execute(&mut connection, &appends)).await?;
        self.connection.keep(connection);
        let mut accepted: HashMap<_, _> = accepted.into_iter().map(|row| (row.id, row)).collect();

        let mut outcomes = Vec::with_capacity(appends.len());
        for append in appends {
            outcomes.push(match accepted.remove(&append.target.session.0) {
                Some(row) => Ok(append.summary.as_ref().map(|_| row)),
                // Gateways find the changed list row by themselves.
                None if in_doubt && self.is_stored(append).await? => Ok(None),
                None => Err(Refused),
            });
        }
        Ok(outcomes)
    }

    /// Whether an earlier try, whose answer was lost, committed this very append.
    async fn is_stored(&self, append: &Append) -> Result<bool> {
        let stored = self.store.events(append.target.session, append.first..=append.last()).await?;
        Ok(!stored.is_empty() && stored.iter().eq(append.events.iter().map(|(_, body)| body)))
    }
}
