//! Whom the agent works for: the person who spoke last. It uses their budget and their git credential.

use remuda_proto::{
    UserId,
    events::{Body, Event},
    message::Source,
};
use serde::{Deserialize, Serialize};

use super::Projection;

#[derive(Default, Serialize, Deserialize)]
pub struct Speaker {
    pub user: Option<UserId>,
    in_turn: bool,
}

impl Projection for Speaker {
    const KEY: &'static str = "speaker";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        let author = |source: &Source| source.author.as_ref()?.id.parse().ok().map(UserId);
        match &event.body {
            Body::TurnStart(_) => self.in_turn = true,
            Body::TurnEnd(_) => self.in_turn = false,
            Body::UserMessage(message) => self.user = author(&message.source).or(self.user),
            Body::CommandRun(command) if !self.in_turn => self.user = author(&command.source).or(self.user),
            // Copied history speaks for nobody.
            Body::EndSeed(_) | Body::Imported(_) => *self = Self::default(),
            _ => {}
        }
        false
    }
}
