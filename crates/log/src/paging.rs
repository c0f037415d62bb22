//! Where a page of the log begins.

use std::ops::ControlFlow;

use remuda_proto::{Seq, calls::Extent, events::Landmark, limits};

const DEFAULT_MESSAGES: u32 = 50;

/// Walks a log backwards from a page's last event until the page is full.
pub struct Window {
    extent: Extent,
    /// The oldest event taken so far.
    first: Option<Seq>,
    messages: u32,
    turns: u32,
    events: usize,
    bytes: usize,
}

impl Window {
    pub fn new(extent: Extent) -> Self {
        Self { extent, first: None, messages: 0, turns: 0, events: 0, bytes: 0 }
    }

    pub fn offer(&mut self, seq: Seq, landmark: Landmark, bytes: usize) -> ControlFlow<()> {
        let Extent { max_messages, turn_window, after_seq, .. } = self.extent;
        let wide = turn_window.is_some() || after_seq.is_some();
        let most = max_messages.unwrap_or(if wide { limits::PAGE_MESSAGES } else { DEFAULT_MESSAGES });
        self.bytes += bytes;
        let heavy = self.events >= limits::PAGE_EVENTS || (self.first.is_some() && self.bytes > limits::PAGE_BYTES);
        if heavy || after_seq == Some(seq) {
            return ControlFlow::Break(());
        }
        self.first = Some(seq);
        self.events += 1;
        let full = match landmark {
            Landmark::Message => {
                self.messages += 1;
                self.messages >= most.min(limits::PAGE_MESSAGES)
            }
            Landmark::TurnStart => {
                self.turns += 1;
                // A reader that resumes wants all that it missed, however many turns that is.
                after_seq.is_none()
                    && turn_window
                        .is_some_and(|least| self.messages >= least.min_messages && self.turns >= least.min_turns)
            }
            _ => false,
        };
        if full { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn first(&self) -> Option<Seq> {
        self.first
    }
}

#[cfg(test)]
mod tests {
    use remuda_proto::calls::TurnWindow;

    use super::*;

    /// The start of a page over ten turns of four events: start, prompt, reply, end.
    fn first(extent: Extent, bytes: usize) -> Option<i64> {
        let marks = [Landmark::TurnStart, Landmark::Message, Landmark::Message, Landmark::Other];
        let mut window = Window::new(extent);
        let _ = (0..40).rev().try_for_each(|seq| window.offer(Seq(seq), marks[seq as usize % 4], bytes));
        window.first().map(|seq| seq.0)
    }

    #[test]
    fn a_page_starts_at_the_first_turn_that_meets_both_minimums() {
        let window = |min_messages, min_turns| Some(TurnWindow { min_messages, min_turns });
        assert_eq!(first(Extent { turn_window: window(3, 1), ..Extent::default() }, 1), Some(32));
        assert_eq!(first(Extent { turn_window: window(1, 3), ..Extent::default() }, 1), Some(28));
        assert_eq!(
            first(Extent { turn_window: window(9, 1), max_messages: Some(3), ..Extent::default() }, 1),
            Some(34)
        );
    }

    #[test]
    fn a_page_is_bounded_in_bytes_and_always_holds_an_event() {
        assert_eq!(first(Extent::default(), limits::PAGE_BYTES / 3), Some(37));
        assert_eq!(first(Extent::default(), limits::PAGE_BYTES * 2), Some(39));
    }

    #[test]
    fn a_resumed_page_holds_only_later_events() {
        assert_eq!(first(Extent { after_seq: Some(Seq(5)), ..Extent::default() }, 1), Some(6));
        assert_eq!(first(Extent { after_seq: Some(Seq(39)), ..Extent::default() }, 1), None);
    }
}
