//! Staging events, committing them, and telling everybody.

use bytes::Bytes;
use remuda_bus::Topic;
use remuda_log::State;
use remuda_proto::{
    CallKey, CheckpointId, Seq,
    cards::ToolView,
    events::{Body, Event, Landmark},
    grpc::{self, item::Kind},
    json,
    limits::MIB,
};
use remuda_store::{
    audit::Deed,
    listing::Listing,
    search::{self, Terms},
    usage::Spent,
    writer::{Append, Refused, Summary},
};
use tracing::Instrument;

use super::{Session, Stop, handle::Change, watch};
use crate::node::Rules;

/// The most events that a load replays, unless the folds weigh more than those events do.
const CHECKPOINT_EVENTS: i64 = 128;

#[derive(Default)]
pub struct Staged {
    records: Vec<(Landmark, grpc::Record)>,
    calls: Vec<(CallKey, Bytes)>,
    terms: Vec<(Seq, Terms)>,
    pub files: Option<(i64, CheckpointId)>,
    pub spent: Vec<Spent>,
    pub deeds: Vec<Deed>,
    afterwards: Vec<Box<dyn FnOnce() + Send>>,
    bytes: usize,
    checkpoint: bool,
    /// The trace of the call that caused the commit.
    pub span: Option<tracing::Span>,
}

impl Staged {
    /// Runs once everything staged is committed, and never if it is not.
    pub fn afterwards(&mut self, action: impl FnOnce() + Send + 'static) {
        self.afterwards.push(Box::new(action));
    }

    pub fn show_last(&mut self, view: &ToolView) {
        self.records.last_mut().into_iter().for_each(|(_, record)| record.view_json = json::encode(view));
    }

    pub fn is_heavy(&self) -> bool {
        self.bytes > 4 * MIB
    }
}

/// What Postgres holds.
pub struct Committed {
    cursor: Seq,
    /// `None` until the session is in the list.
    summary: Option<Summary>,
    checkpointed: Seq,
    /// The last checkpoint's size, less what was logged since. A full queue is thus not stored again and again.
    checkpoint_debt: usize,
}

impl Committed {
    pub fn new(state: &State, checkpointed: Seq, listed: bool) -> Self {
        let summary = listed.then(|| summary(state));
        Self { cursor: state.cursor(), summary, checkpointed, checkpoint_debt: 0 }
    }
}

pub fn summary(state: &State) -> Summary {
    Summary {
        title: state.title.text.clone(),
        last_prompt_at: state.activity.last_prompt_at,
        running: state.turn.open.is_some(),
        waiting: !state.pending.is_empty(),
    }
}

impl Session {
    pub(super) fn stage(&mut self, body: Body) -> Seq {
        self.stage_with(body, |_| {})
    }

    pub(super) fn stage_with(&mut self, body: Body, adjust: impl FnOnce(&mut Event)) -> Seq {
        let mut event = Event::new(self.state.cursor().next(), remuda_proto::now(), body);
        adjust(&mut event);
        let event_json = json::encode(&event);
        self.staged.bytes += event_json.len();
        self.staged.records.push((Landmark::of(&event), watch::record(&event, event_json)));
        if let Body::ToolCall(call) = &event.body {
            self.staged.show_last(&remuda_tools::call_view(call));
        }
        let terms = search::searchable(&event).map(|text| search::index(&text)).unwrap_or_default();
        self.staged.terms.extend(terms.into_iter().map(|terms| (event.seq, terms)));
        self.state.apply(&event);
        self.context.remember(event);
        self.state.cursor()
    }

    /// A refusal waits for the commit too, since it may rest on staged events.
    pub(super) async fn stage_call(&mut self, Change { key, apply, reply, span }: Change) {
        let earlier = match self.staged.calls.iter().find(|(staged, _)| *staged == key) {
            Some((_, result)) => Ok(Some(result.clone())),
            None => self.node.store.call_result(self.target.session, key).await.map(|result| result.map(Bytes::from)),
        };
        let answer = match earlier {
            Ok(Some(result)) => Ok(result),
            Ok(None) => span.in_scope(|| apply(self)).inspect(|result| self.staged.calls.push((key, result.clone()))),
            Err(error) => Err(error.into()),
        };
        self.staged.afterwards(|| drop(reply.send(answer)));
        self.staged.span = Some(span);
    }

    pub(super) async fn commit(&mut self) -> Result<(), Stop> {
        let Staged { records, calls, terms, files, spent, deeds, afterwards, bytes, checkpoint, span } =
            std::mem::take(&mut self.staged);
        if !records.is_empty() || !calls.is_empty() || !spent.is_empty() || checkpoint {
            let before = self.committed.cursor;
            let summary = Some(summary(&self.state));
            let append = Append {
                target: self.target,
                epoch: self.epoch,
                first: before.next(),
                events: records.iter().map(|(landmark, record)| (*landmark, record.event_json.clone())).collect(),
                calls,
                terms,
                files,
                spent,
                deeds,
                needs_work: self.needs_work(),
                summary: summary.clone().filter(|_| summary != self.committed.summary),
                checkpoint: self.due_checkpoint(bytes, checkpoint),
            };
            let cause = span.unwrap_or_else(|| self.trace.turn());
            let span = tracing::info_span!(parent: &cause, "commit", events = records.len() as i64);
            let listing = self.node.writer.append(append).instrument(span).await.map_err(|Refused| {
                tracing::info!(session = %self.target.session, "lost a session to another node");
                self.lease.lost.cancel();
                Stop::NotOwner
            })?;
            (self.committed.cursor, self.committed.summary) = (self.state.cursor(), summary);
            self.share_rules();
            self.publish(records.into_iter().map(|(_, record)| Kind::Record(record)).collect(), before, listing);
        }
        afterwards.into_iter().for_each(|action| action());
        if self.running.is_some() != self.state.turn.open.is_some() {
            self.running = self.running.is_none().then(|| self.node.sessions.count_running());
        }
        Ok(())
    }

    pub(super) fn share_rules(&self) {
        if self.target.session == self.target.root {
            let repository = self.state.files.info.repository.as_ref().map(|repository| repository.git.clone());
            let (permission, allowed_hosts) = (self.state.permissions.0, self.state.pending.allowed_hosts.clone());
            self.lease.family.set_rules(Rules {
                permission,
                repository,
                allowed_hosts,
                speaker: self.state.speaker.user,
            });
        }
    }

    /// Leaves a checkpoint, so that the next owner replays nothing.
    pub(super) async fn unload(&mut self) -> Result<(), Stop> {
        self.staged.checkpoint = self.committed.checkpointed < self.state.cursor();
        self.commit().await
    }

    fn due_checkpoint(&mut self, logged_bytes: usize, forced: bool) -> Option<Vec<u8>> {
        let (committed, cursor) = (&mut self.committed, self.state.cursor());
        committed.checkpoint_debt = committed.checkpoint_debt.saturating_sub(logged_bytes);
        let due = cursor.0 - committed.checkpointed.0 >= CHECKPOINT_EVENTS && committed.checkpoint_debt == 0;
        let checkpoint = (forced || due).then(|| self.state.checkpoint())?;
        (committed.checkpointed, committed.checkpoint_debt) = (cursor, checkpoint.len());
        Some(checkpoint)
    }

    fn publish(&self, mut items: Vec<Kind>, before: Seq, listing: Option<Listing>) {
        if self.feed.is_watched() {
            let mut changed = Vec::new();
            for state in self.states_after(before) {
                changed.push(grpc::State { key: state.key.clone(), seq: state.seq, json: Bytes::new() });
                self.node.publisher.publish(Topic::State(self.target.session), state);
            }
            items.extend((!changed.is_empty()).then_some(Kind::Changed(grpc::States { states: changed })));
            self.feed.publish(&items);
        }
        if let Some((tenant, message)) = listing.as_ref().map(Listing::to_message) {
            self.node.publisher.publish(Topic::Index(tenant), message);
        }
    }
}
