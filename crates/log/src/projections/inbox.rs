//! The messages that wait for the agent.

use remuda_proto::{
    events::{Body, Event, InboxList},
    frames::{Placement, QueueEntry},
    json, limits,
    message::{Block, Message},
};
use serde::{Deserialize, Serialize};

use super::{Projection, View};

#[derive(Default, Serialize, Deserialize)]
pub struct Inbox {
    next_turn: Vec<Message>,
    next_step: Vec<Message>,
    /// A cancel holds the queue until a person prompts or resumes.
    pub paused: bool,
}

impl Inbox {
    pub fn list(&self, list: InboxList) -> &[Message] {
        match list {
            InboxList::NextTurn => &self.next_turn,
            InboxList::NextStep => &self.next_step,
        }
    }

    /// Every message with its place, in the order in which the agent will take them.
    pub fn items(&self) -> impl Iterator<Item = (InboxList, usize, &Message)> {
        [InboxList::NextStep, InboxList::NextTurn]
            .into_iter()
            .flat_map(|list| self.list(list).iter().enumerate().map(move |(index, message)| (list, index, message)))
    }

    pub fn find(&self, id: &str) -> Option<(InboxList, usize, &Message)> {
        self.items().find(|(_, _, message)| message.id == id)
    }

    pub fn is_empty(&self) -> bool {
        self.next_turn.is_empty() && self.next_step.is_empty()
    }

    pub fn text_bytes(&self) -> usize {
        self.items().flat_map(|(_, _, message)| message.texts()).map(str::len).sum()
    }
}

/// The message as the queue shows it, with at most `chars` of its text.
pub fn entry(list: InboxList, message: &Message, mut chars: usize) -> QueueEntry {
    let placement = match list {
        InboxList::NextTurn => Placement::Queued,
        InboxList::NextStep if message.is_human() => Placement::Steering,
        InboxList::NextStep => Placement::Context,
    };
    let mut truncated = None;
    let mut preview = |block: &Block| {
        let Block::Text { text } = block else { return Some(block.clone()) };
        let shown = json::prefix(text, chars);
        chars -= shown.chars().count();
        truncated = truncated.or((shown.len() < text.len()).then_some(true));
        (!shown.is_empty()).then(|| Block::text(shown))
    };
    let content = message.content.iter().filter_map(&mut preview).collect();
    let (id, mut source) = (message.id.clone(), message.source.clone());
    source.references.iter_mut().flatten().for_each(|reference| reference.transcript = None);
    let shown = Message { id, role: message.role, content, source, tool_call_id: None, is_error: None };
    QueueEntry { id: message.id.clone(), placement, message: shown, truncated }
}

impl Projection for Inbox {
    const KEY: &'static str = "queue";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        match &event.body {
            Body::InboxSpliced(splice) => {
                let list = match splice.target {
                    InboxList::NextTurn => &mut self.next_turn,
                    InboxList::NextStep => &mut self.next_step,
                };
                let start = splice.start.min(list.len());
                let end = start.saturating_add(splice.removed_count.unwrap_or(0)).min(list.len());
                list.splice(start..end, splice.inserted.iter().cloned());
                list.shrink_to_fit();
                true
            }
            Body::QueuePaused(_) => !std::mem::replace(&mut self.paused, true),
            Body::QueueResumed(_) => std::mem::replace(&mut self.paused, false),
            _ => false,
        }
    }

    fn view(&self) -> Option<View> {
        let items = self.items().map(|(list, _, message)| entry(list, message, limits::QUEUE_PREVIEW_CHARS)).collect();
        Some(View::Queue { paused: self.paused, items })
    }
}
