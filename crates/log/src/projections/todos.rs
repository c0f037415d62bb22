//! The agent's todo list.

use remuda_proto::events::{Body, Event, Todo};
use serde::{Deserialize, Serialize};

use super::{Projection, View};

#[derive(Default, Serialize, Deserialize)]
pub struct Todos(Option<Vec<Todo>>);

impl Projection for Todos {
    const KEY: &'static str = "todos";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        matches!(&event.body, Body::TodoWrite(written) if self.0.replace(written.todos.clone()).as_ref() != Some(&written.todos))
    }

    fn view(&self) -> Option<View> {
        View::of(&self.0)
    }
}
