//! The session's permission mode.

use remuda_proto::{
    events::{Body, Event, Permission},
    projections::Permissions,
};
use serde::{Deserialize, Serialize};

use super::{Projection, View};

#[derive(Default, Serialize, Deserialize)]
pub struct Mode(pub Permission);

impl Projection for Mode {
    const KEY: &'static str = "permissions";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        matches!(&event.body, Body::PermissionPreset(set) if std::mem::replace(&mut self.0, set.preset) != set.preset)
    }

    fn view(&self) -> Option<View> {
        View::of(&Permissions { current_value: self.0 })
    }
}
