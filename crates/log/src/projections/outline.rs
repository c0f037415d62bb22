//! The first words of the newest turns, to jump by.

use remuda_proto::{
    events::{Body, Event},
    message::Message,
    projections::OutlineTurn,
};
use serde::{Deserialize, Serialize};

use super::{Projection, View, title};

/// The value is sent whole at each change, so it cannot hold every turn.
const TURNS: usize = 100;

#[derive(Default, Serialize, Deserialize)]
pub struct Outline {
    turns: Vec<OutlineTurn>,
    /// The open turn's newest words. They are shown when it ends, and not at every step.
    response: String,
}

fn start_of(message: &Message) -> Option<String> {
    message.texts().find_map(title::from_text)
}

impl Projection for Outline {
    const KEY: &'static str = "turnOutline";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        match (&event.body, self.turns.last_mut()) {
            (Body::TurnStart(start), _) => {
                self.turns.drain(..self.turns.len().saturating_sub(TURNS - 1));
                let (prompt, response) = Default::default();
                self.turns.push(OutlineTurn {
                    turn: start.turn,
                    seq: event.seq,
                    prompt,
                    response,
                    changed_files: false,
                });
            }
            (Body::UserMessage(message), Some(turn)) if turn.prompt.is_empty() && message.is_human() => {
                turn.prompt = start_of(message).unwrap_or_default();
            }
            (Body::AssistantMessage(reply), _) => {
                self.response = start_of(&reply.message).unwrap_or(std::mem::take(&mut self.response));
                return false;
            }
            (Body::WorkspaceChanges(_), Some(turn)) => turn.changed_files = true,
            (Body::Imported(_), _) => self.turns.iter_mut().for_each(|turn| turn.changed_files = false),
            (Body::TurnEnd(_), Some(turn)) => turn.response = std::mem::take(&mut self.response),
            _ => return false,
        }
        true
    }

    fn view(&self) -> Option<View> {
        View::of(&self.turns)
    }
}
