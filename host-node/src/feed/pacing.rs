//! When a reply's waiting deltas are sent. None waits for longer than a tick.

use std::time::{Duration, Instant};

/// With this many deltas in one write, a longer wait saves little.
const FULL: u32 = 7;

#[derive(Debug, PartialEq)]
pub enum Due {
    Now,
    /// At the node's next tick, in one write with other replies' deltas.
    AtTick,
    /// A whole tick from now. The node's tick would cut short the writes of a reply that fills them by itself.
    AfterTick,
    /// With the delta before it.
    Already,
}

#[derive(Default)]
pub struct Pacing {
    /// Since when deltas wait, and how many.
    waiting: Option<(Instant, u32)>,
    last_was_full: bool,
}

impl Pacing {
    pub fn add(&mut self, now: Instant, tick: Duration) -> Due {
        let (since, count) = self.waiting.get_or_insert((now, 0));
        *count += 1;
        match *count {
            1 if self.last_was_full => Due::AfterTick,
            1 => Due::AtTick,
            FULL.. if now >= *since + tick / 2 => Due::Now,
            _ => Due::Already,
        }
    }

    pub fn sent(&mut self) {
        self.last_was_full = self.waiting.take().is_some_and(|(_, count)| count >= FULL);
    }
}

#[cfg(test)]
mod tests {
    use super::{Due::*, *};

    #[test]
    fn a_reply_leaves_the_shared_tick_while_it_fills_its_writes() {
        let (mut pacing, start) = (Pacing::default(), Instant::now());
        let mut write = |times: &[u64]| {
            let add = |ms: &u64| pacing.add(start + Duration::from_millis(*ms), Duration::from_millis(50));
            let dues: Vec<_> = times.iter().map(add).filter(|due| *due != Already).collect();
            pacing.sent();
            dues
        };
        assert_eq!(write(&[0, 20, 40]), [AtTick]);
        assert_eq!(write(&[50, 55, 60, 65, 70, 75, 80]), [AtTick, Now]);
        // However many come at once, they wait for half a tick.
        assert_eq!(write(&[85, 85, 85, 85, 85, 85, 85, 85, 109, 110]), [AfterTick, Now]);
        assert_eq!(write(&[115, 120]), [AfterTick]);
        assert_eq!(write(&[900]), [AtTick]);
    }
}
