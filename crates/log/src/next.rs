//! What a session does next.

use remuda_proto::{
    Millis,
    events::{EndReason, InboxList},
    projections::WorkspaceStatus,
};

use crate::{
    projections::Folds,
    projections::turn::{ReplyEnd, Stage, Step},
};

#[derive(Debug, PartialEq)]
pub enum Next {
    Idle,
    StartTurn,
    /// Claim the input that is due, and open a step.
    StartStep,
    CallModel {
        not_before: Millis,
    },
    /// Write the summary that was requested.
    Compact,
    /// The open step has calls with no result.
    RunTools,
    /// The first open call waits for a person, and the others for it.
    AwaitPerson,
    EndStep,
    /// Wind a cancelled turn up.
    Stop,
    EndTurn(EndReason),
}

pub fn next(folds: &Folds) -> Next {
    let compacts = folds.pressure.compaction.is_some();
    let Some(turn) = &folds.turn.open else {
        return match folds.inbox.paused || folds.inbox.is_empty() {
            _ if compacts => Next::Compact,
            true => Next::Idle,
            false => Next::StartTurn,
        };
    };
    match (&turn.step, turn.last_reply) {
        _ if turn.cancelled => Next::Stop,
        (Some(Step::Asking { .. }), _) if compacts => Next::Compact,
        (Some(Step::Asking { not_before, .. }), _) => Next::CallModel { not_before: *not_before },
        (Some(Step::Acting { calls }), _) => match calls.first().map(|call| &call.stage) {
            None => Next::EndStep,
            Some(Stage::Asked(_)) => Next::AwaitPerson,
            Some(_) => Next::RunTools,
        },
        // Its prompt was taken out of the queue while the workspace was got ready.
        (None, None) if folds.inbox.is_empty() => Next::EndTurn(EndReason::Completed),
        (None, None | Some(ReplyEnd::WantsTools)) => Next::StartStep,
        (None, _) if !folds.inbox.list(InboxList::NextStep).is_empty() => Next::StartStep,
        (None, Some(ReplyEnd::OutOfTokens)) => Next::EndTurn(EndReason::MaxTokens),
        (None, Some(ReplyEnd::Done)) => Next::EndTurn(EndReason::Completed),
    }
}

/// Whether the session must have an owner even with no tab open. Waiting for a person needs none.
pub fn needs_work(folds: &Folds) -> bool {
    !matches!(next(folds), Next::Idle | Next::AwaitPerson)
        || folds.jobs.running().next().is_some()
        || folds.files.info.status == WorkspaceStatus::Cloning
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
        assert_eq!(next(&log.state), Next::CallModel { not_before: 0 });
        log.push(replied("done"));
        assert_eq!(next(&log.state), Next::EndStep);
        log.push(Body::StepEnd(STEP));
        log.push(queued(InboxList::NextTurn, 0, 0, "later"));
        assert_eq!(next(&log.state), Next::EndTurn(EndReason::Completed));
        log.push(queued(InboxList::NextStep, 0, 0, "now"));
        assert_eq!(next(&log.state), Next::StartStep);
    }
}
