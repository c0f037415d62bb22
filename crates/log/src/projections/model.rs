//! Which model the session has used, and which it will.

use remuda_proto::{
    events::{Body, Event},
    projections::ModelSelection,
};
use serde::{Deserialize, Serialize};

use super::{Projection, View};

#[derive(Default, Serialize, Deserialize)]
pub struct Selection(pub ModelSelection);

impl Projection for Selection {
    const KEY: &'static str = "modelSelection";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        let (slot, model) = match &event.body {
            Body::ModelChosen(chosen) => (&mut self.0.next, &chosen.model),
            Body::ModelContext(context) => (&mut self.0.last_used, &context.model),
            _ => return false,
        };
        slot.replace(model.clone()).as_ref() != Some(model)
    }

    fn view(&self) -> Option<View> {
        View::of(&self.0)
    }
}
