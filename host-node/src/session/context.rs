//! The messages that the model sees, held only while the session is busy.

use std::{collections::BTreeMap, sync::Arc};

use remuda_log::projections::surface::model_message;
use remuda_proto::{Seq, SessionId, events::Event, message::Message};
use remuda_store::Store;

use super::{Stop, errand::patiently};

pub type Held = (Seq, Arc<Message>);

/// `None` stands for an event on the surface that gives no message.
#[derive(Default)]
pub struct Context(BTreeMap<Seq, Option<Arc<Message>>>);

impl Context {
    pub fn remember(&mut self, event: Event) {
        if event.surface_op.is_some() {
            self.0.insert(event.seq, model_message(&event).cloned().map(Arc::new));
        }
    }

    pub fn first_prompt(&self) -> Option<Held> {
        self.0.iter().find_map(|(seq, message)| Some((*seq, message.clone().filter(|message| message.is_human())?)))
    }

    pub fn forget(&mut self) {
        self.0.clear();
    }

    /// Reads only what is on the surface and not held yet, so history that was replaced costs nothing.
    pub async fn messages(&mut self, store: &Store, session: SessionId, surface: &[Seq]) -> Result<Vec<Held>, Stop> {
        let missing: Vec<Seq> = surface.iter().copied().filter(|seq| !self.0.contains_key(seq)).collect();
        if !missing.is_empty() {
            for json in patiently(|| store.events_at(session, &missing)).await? {
                self.remember(Event::decode(&json)?);
            }
        }
        if self.0.len() > surface.len() {
            self.0 = surface.iter().filter_map(|seq| self.0.remove_entry(seq)).collect();
        }
        Ok(surface.iter().filter_map(|seq| Some((*seq, self.0.get(seq)?.clone()?))).collect())
    }
}
