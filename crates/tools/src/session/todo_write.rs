use remuda_proto::{cards::CallCard, events::Todo};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Access, Effect, Tool, generic};

const TODOS: usize = 100;
const TODO_BYTES: usize = 1000;

#[derive(Deserialize)]
pub struct TodoWrite {
    todos: Vec<Todo>,
}

impl Tool for TodoWrite {
    const NAME: &'static str = "todo_write";
    const DESCRIPTION: &'static str =
        "Replace your todo list, which people see. Keep it current in work of several steps.";
    const ACCESS: Access = Access::Steers;

    fn parameters() -> (Value, &'static [&'static str]) {
        let fields = json!({"content": {"type": "string"}, "status": {"type": "string", "enum": ["pending", "in_progress", "completed"]}});
        let todo = json!({"type": "object", "properties": fields, "required": ["content", "status"]});
        (json!({"todos": {"type": "array", "items": todo}}), &["todos"])
    }

    fn effect(self) -> Result<Effect, String> {
        if self.todos.len() > TODOS || self.todos.iter().any(|todo| todo.content.len() > TODO_BYTES) {
            return Err(format!("a list has at most {TODOS} todos of {TODO_BYTES} bytes"));
        }
        Ok(Effect::Todos(self.todos))
    }

    fn call_card(self) -> CallCard {
        generic("Update the todo list", None)
    }
}
