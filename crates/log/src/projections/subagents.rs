//! The newest subagents that this session has started.

use remuda_proto::{
    events::{Body, Event},
    projections::SubagentEntry,
};
use serde::{Deserialize, Serialize};

use super::{Projection, View};

const KEPT: usize = 200;

#[derive(Default, Serialize, Deserialize)]
pub struct Subagents(Vec<SubagentEntry>);

impl Projection for Subagents {
    const KEY: &'static str = "subagentCatalog";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        if let Body::Imported(imported) = &event.body {
            self.0.retain_mut(|entry| imported.subagents.get(&entry.id).map(|id| entry.id = id.to_string()).is_some());
            return true;
        }
        let Body::SubagentCatalog(child) = &event.body else { return false };
        let child = child.clone();
        self.0.drain(..self.0.len().saturating_sub(KEPT - 1));
        self.0.push(SubagentEntry {
            id: child.child_id,
            created_at: child.child_created_at,
            mode: child.mode,
            label: child.label,
        });
        true
    }

    fn view(&self) -> Option<View> {
        View::of(&self.0)
    }
}
