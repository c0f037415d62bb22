//! The registry of folds. A new projection is one file here and one line in the table below.

pub mod activity;
pub mod briefing;
pub mod files;
pub mod inbox;
pub mod jobs;
pub mod model;
pub mod outline;
pub mod pending;
pub mod permissions;
pub mod pressure;
pub mod speaker;
pub mod subagents;
pub mod surface;
pub mod timing;
pub mod title;
pub mod todos;
pub mod token_usage;
pub mod turn;

use std::{collections::BTreeMap, ops::Deref};

use remuda_proto::{
    Seq, SessionId,
    events::Event,
    frames::{JobRow, PendingApproval, PendingQuestion, QueueEntry, StateItem},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

pub trait Projection: Serialize + DeserializeOwned + Default {
    const KEY: &'static str;
    /// Raise it when the state's shape or meaning changes. Checkpoints with another version are replayed from the log.
    const STATE_VERSION: u32;

    fn init() -> Self {
        Self::default()
    }

    /// Returns whether the view changed.
    fn apply(&mut self, event: &Event) -> bool;

    /// What clients see, or `None` for a fold that only the host reads.
    fn view(&self) -> Option<View> {
        None
    }
}

#[derive(Debug, PartialEq)]
pub enum View {
    Value(Value),
    Queue { paused: bool, items: Vec<QueueEntry> },
    Jobs(Vec<JobRow>),
    Pending { approvals: Vec<PendingApproval>, questions: Vec<PendingQuestion> },
}

impl View {
    fn of(value: &impl Serialize) -> Option<Self> {
        serde_json::to_value(value).ok().map(Self::Value)
    }

    pub fn into_frame(self, session_id: SessionId, key: &str, seq: Seq) -> StateItem {
        match self {
            Self::Value(value) => StateItem::Projection { session_id, seq, key: key.to_owned(), value },
            Self::Queue { paused, items } => StateItem::Queue { session_id, seq, paused, items },
            Self::Jobs(jobs) => StateItem::Jobs { session_id, seq, jobs },
            Self::Pending { approvals, questions } => StateItem::Pending { session_id, seq, approvals, questions },
        }
    }
}

/// A projection's state, with the event that last changed its view.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Slot<P> {
    state_version: u32,
    changed: Seq,
    state: P,
}

impl<P: Projection> Default for Slot<P> {
    fn default() -> Self {
        Self { state_version: P::STATE_VERSION, changed: Seq::FIRST, state: P::init() }
    }
}

impl<P> Deref for Slot<P> {
    type Target = P;

    fn deref(&self) -> &P {
        &self.state
    }
}

impl<P: Projection> Slot<P> {
    fn apply(&mut self, event: &Event) {
        if self.state.apply(event) {
            self.changed = event.seq;
        }
    }

    fn view_after(&self, seq: Seq) -> Option<(&'static str, Seq, View)> {
        (self.changed > seq).then(|| Some((P::KEY, self.changed, self.state.view()?)))?
    }

    fn restore(saved: &BTreeMap<&str, &RawValue>, name: &str) -> Option<Self> {
        let slot: Self = serde_json::from_str(saved.get(name)?.get()).ok()?;
        (slot.state_version == P::STATE_VERSION).then_some(slot)
    }
}

macro_rules! registry {
    ($($name:ident: $projection:ty,)*) => {
        #[derive(Default, Serialize)]
        pub struct Folds {
            $(pub $name: Slot<$projection>,)*
        }

        impl Folds {
            pub(crate) fn apply(&mut self, event: &Event) {
                $(self.$name.apply(event);)*
            }

            /// The key, version and value of every view that changed after `seq`.
            pub fn views_after(&self, seq: Seq) -> Vec<(&'static str, Seq, View)> {
                [$(self.$name.view_after(seq),)*].into_iter().flatten().collect()
            }

            pub(crate) fn restore(checkpoint: &[u8]) -> Option<Self> {
                let saved = serde_json::from_slice(checkpoint).ok()?;
                Some(Self { $($name: Slot::restore(&saved, stringify!($name))?,)* })
            }
        }
    };
}

registry! {
    speaker: speaker::Speaker,
    activity: activity::Activity,
    briefing: briefing::Briefing,
    files: files::Files,
    inbox: inbox::Inbox,
    jobs: jobs::Jobs,
    model: model::Selection,
    outline: outline::Outline,
    pending: pending::Pending,
    permissions: permissions::Mode,
    pressure: pressure::Pressure,
    subagents: subagents::Subagents,
    surface: surface::Surface,
    timing: timing::Timing,
    title: title::Title,
    todos: todos::Todos,
    token_usage: token_usage::Totals,
    turn: turn::Turns,
}
