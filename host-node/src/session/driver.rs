//! The turn driver: asks the log what comes next, and stages it. A new owner does just the same.

use remuda_log::{
    next::{self, Next, next},
    projections::{
        title,
        turn::{Stage, Step},
    },
};
use remuda_proto::{
    events::*,
    message::{Failure, Message},
    projections::WorkspaceStatus,
};

use super::{
    Session,
    briefing::{self, Briefing, Part},
};

/// A turn that has outlived this many owners without progress may be what kills them.
const MAX_RECOVERIES: u32 = 3;

impl Session {
    pub(super) fn needs_work(&self) -> bool {
        next::needs_work(&self.state)
    }

    /// A draining node starts nothing new, so that the handover cuts nothing short. While a job holds the session here
    /// in any case, its turn goes on.
    pub(super) fn may_start(&self) -> bool {
        !self.waits_for_place() && (!self.node.draining.is_cancelled() || self.lease.family.has_jobs())
    }

    /// Stages everything up to the next thing that takes time.
    pub(super) fn drive(&mut self) {
        loop {
            let (before, step) = (self.state.cursor(), self.state.turn.step_ref());
            self.drive_clone();
            self.seek_place();
            match next(&self.state) {
                Next::Idle | Next::Compact | Next::AwaitPerson => {}
                Next::StartTurn | Next::StartStep if !self.may_start() => {}
                Next::StartTurn => {
                    self.stage(Body::TurnStart(TurnRef { turn: step.turn + 1 }));
                    self.begin_turn_span();
                }
                Next::StartStep if step.step >= self.node.turn_steps => {
                    let message =
                        format!("the turn has taken {} steps, which is the limit; prompt again to go on", step.step);
                    self.end_turn(EndReason::Error { error: Failure::new("STEP_LIMIT", message) });
                }
                Next::StartStep if step.step == 0 => self.start_first_step(),
                Next::StartStep => self.start_step(Vec::new()),
                // The default is settled only just before the call, when the catalog is known to be the newest.
                Next::CallModel { .. } if self.own_model().is_none() => {}
                Next::CallModel { .. } => self.note_model(),
                Next::RunTools => self.drive_tools(),
                Next::EndStep => drop(self.stage(Body::StepEnd(step))),
                Next::Stop => self.wind_up(),
                Next::EndTurn(reason) => self.end_turn(reason),
            }
            if self.state.cursor() == before {
                return;
            }
        }
    }

    /// Notes what the last owner left unfinished. One that left at a step's boundary or in a wait left nothing.
    pub(super) fn recover(&mut self) {
        let cut_off = match self.state.turn.step() {
            Some(Step::Asking { not_before, .. }) => *not_before <= remuda_proto::now(),
            _ => self.state.turn.calls().iter().any(|call| call.stage == Stage::Started),
        };
        let recoveries = self.state.turn.open.as_ref().map_or(0, |turn| turn.recoveries);
        if self.state.turn.open.is_some() {
            self.begin_turn_span();
        }
        metrics::counter!("remuda_turns_recovered_total").increment(cut_off.into());
        if cut_off && recoveries >= MAX_RECOVERIES {
            let message = format!("the turn was taken over {MAX_RECOVERIES} times and made no progress");
            self.end_turn(EndReason::Error { error: Failure::new("RECOVERY_LIMIT", message) });
        } else if cut_off {
            self.stage(Body::TurnRecovered(TurnRef { turn: self.state.turn.count }));
        }
        self.settle_lost_jobs("lost when its host node stopped", true);
    }

    /// The first step waits for the files. A turn whose clone fails ends with that error, and the next tries again.
    fn start_first_step(&mut self) {
        let files = &self.state.files;
        match (files.info.status, files.info.repository.clone()) {
            (WorkspaceStatus::Cloning, _) => {}
            (WorkspaceStatus::CloneFailed, Some(repository)) if !files.failed_this_turn => {
                self.stage(Body::WorkspaceRequested(repository));
            }
            (WorkspaceStatus::CloneFailed, _) => {
                let error = Failure::new("CLONE_FAILED", files.info.reason.clone().unwrap_or_default());
                self.start_step(Vec::new());
                self.end_turn(EndReason::Error { error });
            }
            _ => self.workspace_briefing().into_iter().for_each(|parts| self.start_step(parts)),
        }
    }

    fn start_step(&mut self, parts: Vec<Part>) {
        let StepRef { turn, step } = self.state.turn.step_ref();
        let step = step + 1;
        self.note_files();
        self.inherit_permission();
        let queued = if step == 1 { self.claim(InboxList::NextTurn, 1) } else { Vec::new() };
        let steering = self.claim(InboxList::NextStep, usize::MAX);
        self.stage(Body::StepStart(StepRef { turn, step }));
        if self.state.surface.seqs().is_empty() {
            self.stage(Body::SystemMessage(SystemMessage { turn, step, message: self.system_message() }));
        }
        for mut message in self.news(parts).into_iter().chain(steering).chain(queued) {
            for context in briefing::referenced(&mut message) {
                self.stage(Body::UserMessage(context));
            }
            let untitled = self.state.title.text.is_none() && message.is_human();
            let title = untitled.then(|| message.texts().find_map(title::from_text)).flatten();
            let seq = self.stage(Body::UserMessage(message));
            if let Some(title) = title {
                self.stage(Body::Title(Title { title, message_seqs: vec![seq], source: TitleSource::Fallback }));
            }
        }
    }

    pub(super) fn claim(&mut self, target: InboxList, most: usize) -> Vec<Message> {
        let claimed: Vec<_> = self.state.inbox.list(target).iter().take(most).cloned().collect();
        if !claimed.is_empty() {
            let removed_count = Some(claimed.len());
            let splice = Splice { target, start: 0, removed_count, inserted: vec![], outcome: None, by: None };
            self.stage(Body::InboxSpliced(splice));
        }
        claimed
    }

    /// A cancelled turn ends once its running tools have reported, so their output and their files are part of it.
    fn wind_up(&mut self) {
        self.interrupt_model_call();
        self.stop_calls();
        if self.state.turn.calls().is_empty() {
            self.end_turn(EndReason::Aborted { reason: AbortCause { kind: "user".to_owned() } });
        }
    }

    /// Closes whatever is open, in the order that the log demands.
    pub(super) fn end_turn(&mut self, reason: EndReason) {
        let step = self.state.turn.step_ref();
        self.briefing = Briefing::Unread;
        self.abandon_children();
        self.stop_calls();
        if self.state.turn.step().is_some() {
            self.stage(Body::StepEnd(step));
        }
        if reason != EndReason::Completed {
            self.abandon_compaction("the turn ended first");
        }
        self.withdraw_idle_approvals();
        self.note_changes();
        self.end_turn_span(&reason);
        self.stage(Body::TurnEnd(TurnEnd { turn: step.turn, reason }));
        // The next turn queues again, behind tenants that have fewer running.
        self.place = None;
        self.generate_title();
    }
}
