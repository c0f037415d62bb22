//! The surface: the events that the model sees, in the order that it sees them.

use remuda_proto::{
    Seq,
    events::{Event, Replacement, SurfaceOp},
    message::Message,
};
use serde::{Deserialize, Serialize};

use super::Projection;

/// Holds only seqs, so that a session that is merely watched keeps no text in memory.
#[derive(Default, Serialize, Deserialize)]
pub struct Surface(Vec<Seq>);

impl Surface {
    pub fn seqs(&self) -> &[Seq] {
        &self.0
    }
}

/// The one rule from event to model message: an event on the surface gives its message, unless that is empty.
pub fn model_message(event: &Event) -> Option<&Message> {
    event.surface_op.and(event.body.message()).filter(|message| !message.content.is_empty())
}

impl Projection for Surface {
    const KEY: &'static str = "surface";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        match event.surface_op {
            Some(SurfaceOp::Append) => self.0.push(event.seq),
            Some(SurfaceOp::Replace(Replacement::Replace { start_seq, end_seq })) => {
                // A replacement keeps the place of what it covers, so the ends are found by position, not by order.
                let position = |seq| self.0.iter().position(|&held| held == seq);
                match (position(start_seq), position(end_seq)) {
                    (Some(start), Some(end)) if start <= end => drop(self.0.splice(start..=end, [event.seq])),
                    _ => self.0.push(event.seq),
                }
            }
            None => {}
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Log, said};

    #[test]
    fn a_replacement_takes_the_place_of_its_range_and_can_be_replaced_in_turn() {
        let mut log = Log::default();
        (0..5).for_each(|_| log.push(said("hello")));
        log.replace(1, 2, said("summary"));
        assert_eq!(log.state.surface.seqs(), [0, 5, 3, 4].map(Seq));
        log.replace(5, 3, said("summary of a summary"));
        assert_eq!(log.state.surface.seqs(), [0, 6, 4].map(Seq));
    }
}
