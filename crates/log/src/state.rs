//! All folds of one log, at one point in it.

use std::ops::Deref;

use remuda_proto::{Seq, events::Event, frames::Projections, json};

use crate::projections::{Folds, View};

pub struct State {
    cursor: Seq,
    folds: Folds,
}

impl Default for State {
    fn default() -> Self {
        Self { cursor: Seq::NONE, folds: Folds::default() }
    }
}

impl Deref for State {
    type Target = Folds;

    fn deref(&self) -> &Folds {
        &self.folds
    }
}

impl State {
    /// The newest event applied.
    pub fn cursor(&self) -> Seq {
        self.cursor
    }

    pub fn apply(&mut self, event: &Event) {
        debug_assert_eq!(event.seq, self.cursor.next());
        self.folds.apply(event);
        self.cursor = event.seq;
    }

    pub fn checkpoint(&self) -> Vec<u8> {
        json::encode(&self.folds).into()
    }

    /// `None` if any projection is missing from the checkpoint or has another `STATE_VERSION`.
    pub fn restore(cursor: Seq, checkpoint: &[u8]) -> Option<Self> {
        Some(Self { cursor, folds: Folds::restore(checkpoint)? })
    }

    pub fn projections(&self) -> Projections {
        let values = self.views_after(Seq::NONE).into_iter().filter_map(|(key, _, view)| match view {
            View::Value(value) => Some((key.to_owned(), value)),
            _ => None,
        });
        Projections { as_of_seq: self.cursor, values: values.collect() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{Log, any_body, said, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_checkpoint_and_the_rest_of_the_log_equal_the_whole_log(
            bodies in prop::collection::vec(any_body(), 1..60),
            cut in any::<prop::sample::Index>(),
        ) {
            let (before, after) = bodies.split_at(cut.index(bodies.len()));
            let mut whole = Log::default();
            before.iter().for_each(|body| whole.push(body.clone()));
            let mut resumed = Log { state: State::restore(whole.state.cursor(), &whole.state.checkpoint()).unwrap() };
            for body in after {
                whole.push(body.clone());
                resumed.push(body.clone());
            }
            prop_assert_eq!(resumed.state.checkpoint(), whole.state.checkpoint());
        }

        #[test]
        fn a_view_that_changes_gets_a_new_version(bodies in prop::collection::vec(any_body(), 1..60)) {
            let mut log = Log::default();
            log.push(said("first"));
            for body in bodies {
                let before = log.state.views_after(Seq::NONE);
                log.push(body);
                for (old, new) in before.iter().zip(log.state.views_after(Seq::NONE)) {
                    prop_assert!(old.2 == new.2 || new.1 == log.state.cursor(), "{} changed unnoticed", new.0);
                }
            }
        }
    }

    #[test]
    fn a_checkpoint_of_another_state_version_is_not_used() {
        let checkpoint = String::from_utf8(State::default().checkpoint()).unwrap();
        let other = checkpoint.replacen(r#""stateVersion":"#, r#""stateVersion":9"#, 1);
        assert!(State::restore(Seq::NONE, checkpoint.as_bytes()).is_some());
        assert!(State::restore(Seq::NONE, other.as_bytes()).is_none());
    }
}
