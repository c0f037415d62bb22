//! The calls that steer a session. Each checks first and stages afterwards.

use remuda_log::projections::inbox;
use remuda_proto::{
    Error, ErrorCode, Seq,
    calls::*,
    events::*,
    json, limits,
    message::{Block, Message, Role, Source},
};

use super::{Caller, Session};

const TIME_ZONE_CHARS: usize = 64;

fn blocks(parts: Vec<Part>) -> Vec<Block> {
    parts.into_iter().map(|Part::Text { text }| Block::Text { text }).collect()
}

impl Session {
    pub fn create(&mut self, _: Caller, request: Create) -> Result<Created, Error> {
        if self.state.cursor() == Seq::NONE {
            let preset = request.permission.unwrap_or_default();
            // dsh has no mode `ask`, and must not allow more than this session does.
            let mode = if preset == Permission::Ask { Permission::ReadOnly } else { preset };
            self.stage(Body::PermissionPreset(PermissionPreset { preset, by: None }));
            self.stage(Body::SandboxMode(SandboxMode { mode }));
            self.stage(Body::ApprovalPolicy(ApprovalPolicy { policy: "ask".to_owned() }));
        }
        Ok(Created { session_id: self.target.session })
    }

    pub fn prompt(&mut self, caller: Caller, request: Prompt) -> Result<Accepted, Error> {
        Part::check(&request.content)?;
        let source = Source {
            rpc_id: Some(request.request_id),
            client_time_zone: request.client_time_zone.map(|zone| json::prefix(&zone, TIME_ZONE_CHARS).to_owned()),
            author: Some(caller.author.clone()),
            ..Source::of(Source::USER)
        };
        let message = Message::new(Role::User, blocks(request.content), source);
        self.check_room(&message, None)?;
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
                Part::check(&content)?;
                let edited = Message { content: blocks(content), ..message.clone() };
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
        if self.needs_work() {
            self.stage(Body::QueuePaused(Actor { by: Some(caller.author) }));
        }
        if self.state.turn.open.is_some() {
            self.interrupt_model_call();
            self.end_turn(EndReason::Aborted { reason: AbortCause { kind: "user".to_owned() } });
        }
        Ok(ACCEPTED)
    }

    pub fn resume(&mut self, caller: Caller, _: Resume) -> Result<Accepted, Error> {
        self.unpause(caller);
        Ok(ACCEPTED)
    }

    pub fn rename(&mut self, caller: Caller, request: Rename) -> Result<Renamed, Error> {
        let title = request.title.trim().to_owned();
        if title.is_empty() {
            return Err(Error::invalid("title: it is empty"));
        }
        if title.chars().count() > limits::TITLE_CHARS {
            return Err(Error::too_large(format!("title: at most {} characters", limits::TITLE_CHARS)));
        }
        let source = TitleSource::User { author: Some(caller.author) };
        let seq = self.stage(Body::Title(Title { title: title.clone(), message_seqs: vec![], source }));
        Ok(Renamed { title, seq })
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

    fn enqueue(&mut self, target: InboxList, message: Message) {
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
