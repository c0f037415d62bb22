//! Prompts, the queue, and stopping.

use remuda_log::projections::inbox;
use remuda_proto::{
    Error, ErrorCode,
    calls::*,
    events::*,
    json, limits,
    message::{Author, Block, Message, Reference, Role, Source},
};

use crate::session::{Caller, Session};

const TIME_ZONE_CHARS: usize = 64;

/// A prompt whose attachments are stored and whose references are read.
#[derive(Default)]
pub struct Content {
    pub blocks: Vec<Block>,
    pub references: Vec<Reference>,
}

/// The message with new text, and the attachments that it had. The words are now the editor's, and so is the turn.
fn edited(message: &Message, parts: Vec<Part>, editor: Author) -> Result<Message, Error> {
    Part::check(&parts)?;
    let text = |part| {
        if let Part::Text { text } = part {
            Ok(Block::Text { text })
        } else {
            Err(Error::invalid("content: an edit holds only text"))
        }
    };
    let kept = message.content.iter().filter(|block| !matches!(block, Block::Text { .. })).cloned().map(Ok);
    let source = Source { author: Some(editor), ..message.source.clone() };
    Ok(Message {
        content: parts.into_iter().map(text).chain(kept).collect::<Result<_, _>>()?,
        source,
        ..message.clone()
    })
}

impl Session {
    /// The message's id is the call's key, so that `subagents/prompt` can name it.
    pub fn prompt(&mut self, caller: Caller, request: Prompt, content: Content) -> Result<Accepted, Error> {
        if let Some(reason) = caller.exhausted {
            return Err(Error::new(ErrorCode::BudgetExceeded, reason));
        }
        let source = Source {
            rpc_id: Some(request.request_id),
            client_time_zone: request.client_time_zone.map(|zone| json::prefix(&zone, TIME_ZONE_CHARS).to_owned()),
            author: Some(caller.author.clone()),
            references: Some(content.references).filter(|references| !references.is_empty()),
            ..Source::of(Source::USER)
        };
        let message = Message { id: caller.key.0.to_string(), ..Message::new(Role::User, content.blocks, source) };
        self.check_room(&message, None)?;
        self.trace.note_prompt(message.id.clone(), &tracing::Span::current());
        let steers = request.mode == PromptMode::Steer;
        self.enqueue(if steers { InboxList::NextStep } else { InboxList::NextTurn }, message);
        self.unpause(caller);
        Ok(ACCEPTED)
    }

    pub fn update_queue(&mut self, caller: Caller, request: UpdateQueue) -> Result<Accepted, Error> {
        let (target, start, message) = self.queued(&request.item_id)?;
        let (outcome, by) = (Some("canceled".to_owned()), Some(caller.author.clone()));
        let removal = Splice { target, start, removed_count: Some(1), inserted: vec![], outcome, by };
        match request.action {
            QueueAction::Remove => drop(self.stage(Body::InboxSpliced(removal))),
            QueueAction::Edit { content } => {
                let edited = edited(message, content, caller.author)?;
                self.check_room(&edited, Some(message))?;
                self.stage(Body::InboxSpliced(Splice { inserted: vec![edited], ..removal }));
            }
            QueueAction::Steer => {
                if target == InboxList::NextTurn {
                    let message = message.clone();
                    self.stage(Body::InboxSpliced(removal));
                    self.enqueue(InboxList::NextStep, message);
                }
                self.unpause(caller);
            }
        }
        Ok(ACCEPTED)
    }

    pub fn queue_item(&self, request: QueueItem) -> Result<WholeItem, Error> {
        let (list, _, message) = self.queued(&request.item_id)?;
        Ok(WholeItem { item: inbox::entry(list, message, usize::MAX) })
    }

    pub fn cancel(&mut self, caller: Caller, _: Cancel) -> Result<Accepted, Error> {
        self.stop_turn(Some(caller.author));
        Ok(ACCEPTED)
    }

    /// Background jobs go on.
    pub(in crate::session) fn stop_turn(&mut self, by: Option<Author>) {
        self.abandon_compaction("it was stopped");
        self.cloning.iter().for_each(|clone| clone.stop.cancel());
        let running = self.state.turn.open.as_ref().is_some_and(|turn| !turn.cancelled);
        if !self.state.inbox.paused && (self.state.turn.open.is_some() || !self.state.inbox.is_empty()) {
            self.stage(Body::QueuePaused(Actor { by: by.clone() }));
        }
        if running {
            self.stage(Body::TurnCancelled(Actor { by }));
        }
    }

    pub fn finished_turns(&self) -> u32 {
        self.state.turn.count - u32::from(self.state.turn.open.is_some())
    }

    pub fn resume(&mut self, caller: Caller, _: Resume) -> Result<Accepted, Error> {
        self.unpause(caller);
        Ok(ACCEPTED)
    }

    fn queued(&self, id: &str) -> Result<(InboxList, usize, &Message), Error> {
        let gone =
            || Error::new(ErrorCode::QueueItemNotFound, "itemId: the queue has no such item; it may have been sent");
        self.state.inbox.find(id).ok_or_else(gone)
    }

    fn check_room(&self, message: &Message, replaces: Option<&Message>) -> Result<(), Error> {
        let bytes = |message: &Message| message.texts().map(str::len).sum::<usize>();
        if replaces.is_none() && self.state.inbox.items().count() >= limits::QUEUE_ITEMS {
            return Err(Error::too_large(format!("the queue is full: at most {} items", limits::QUEUE_ITEMS)));
        }
        if self.state.inbox.text_bytes() + bytes(message) - replaces.map_or(0, bytes) > limits::QUEUE_BYTES {
            return Err(Error::too_large(format!("the queue is full: at most {} bytes", limits::QUEUE_BYTES)));
        }
        Ok(())
    }

    pub(in crate::session) fn enqueue(&mut self, target: InboxList, message: Message) {
        let (start, inserted) = (self.state.inbox.list(target).len(), vec![message]);
        self.stage(Body::InboxSpliced(Splice {
            target,
            start,
            removed_count: None,
            inserted,
            outcome: None,
            by: None,
        }));
    }

    fn unpause(&mut self, caller: Caller) {
        if self.state.inbox.paused {
            self.stage(Body::QueueResumed(Actor { by: Some(caller.author) }));
        }
    }
}
