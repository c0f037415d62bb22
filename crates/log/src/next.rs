//! What a session does next.

use remuda_proto::{
    Millis,
    events::{EndReason, InboxList},
};

use crate::{
    projections::Folds,
    projections::turn::{ReplyEnd, Step},
};

#[derive(Debug, PartialEq)]
pub enum Next {
    Idle,
    StartTurn,
    /// Claim the input that is due, and open a step.
    StartStep,
    CallModel {
        retries: u32,
        not_before: Millis,
    },
    /// The open step has calls with no result.
    RunTools,
    EndStep,
    EndTurn(EndReason),
}

pub fn next(folds: &Folds) -> Next {
    let Some(turn) = &folds.turn.open else {
        return if folds.inbox.paused || folds.inbox.is_empty() { Next::Idle } else { Next::StartTurn };
    };
    match (&turn.step, turn.last_reply) {
        (Some(Step::Asking { retries, not_before }), _) => {
            Next::CallModel { retries: *retries, not_before: *not_before }
        }
        (Some(Step::Acting { calls }), _) if calls.is_empty() => Next::EndStep,
        (Some(Step::Acting { .. }), _) => Next::RunTools,
        (None, None | Some(ReplyEnd::WantsTools)) => Next::StartStep,
        (None, _) if !folds.inbox.list(InboxList::NextStep).is_empty() => Next::StartStep,
        (None, Some(ReplyEnd::OutOfTokens)) => Next::EndTurn(EndReason::MaxTokens),
        (None, Some(ReplyEnd::Done)) => Next::EndTurn(EndReason::Completed),
    }
}

#[cfg(test)]
mod tests {
    use remuda_proto::events::{Actor, Body, StepRef, TurnRef};

    use super::*;
    use crate::testing::{Log, queued, replied};

    const STEP: StepRef = StepRef { turn: 1, step: 1 };

    #[test]
    fn a_paused_queue_starts_nothing_until_it_is_resumed() {
        let mut log = Log::default();
        log.push(Body::QueuePaused(Actor { by: None }));
        log.push(queued(InboxList::NextTurn, 0, 0, "later"));
        assert_eq!(next(&log.state), Next::Idle);
        log.push(Body::QueueResumed(Actor { by: None }));
        assert_eq!(next(&log.state), Next::StartTurn);
    }

    #[test]
    fn steering_extends_a_turn_and_a_queued_prompt_does_not() {
        let mut log = Log::default();
        log.push(Body::TurnStart(TurnRef { turn: 1 }));
        log.push(Body::StepStart(STEP));
        assert_eq!(next(&log.state), Next::CallModel { retries: 0, not_before: 0 });
        log.push(replied("done"));
        assert_eq!(next(&log.state), Next::EndStep);
        log.push(Body::StepEnd(STEP));
        log.push(queued(InboxList::NextTurn, 0, 0, "later"));
        assert_eq!(next(&log.state), Next::EndTurn(EndReason::Completed));
        log.push(queued(InboxList::NextStep, 0, 0, "now"));
        assert_eq!(next(&log.state), Next::StartStep);
    }
}
