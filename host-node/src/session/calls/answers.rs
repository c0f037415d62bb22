//! A person's answer to an approval or a question. The first wins, since the actor takes calls one by one.

use remuda_log::projections::turn::Stage;
use remuda_proto::{CallKey, Error, ErrorCode, calls::*, events::*, json, limits};
use remuda_store::audit::Actor;
use remuda_tools::Outcome;

use crate::session::{Caller, Session};

impl Session {
    fn not_pending(&self, id: &str) -> Error {
        let pending = &self.state.pending;
        let is_other_kind = pending.approvals.iter().any(|a| a.approval_id == id)
            || pending.questions.iter().any(|q| q.question_id == id);
        match pending.was_asked(id) && !is_other_kind {
            true => Error::new(ErrorCode::InteractionSettled, "this was answered already, or no longer matters"),
            false => Error::new(ErrorCode::InteractionNotFound, "the session has no such approval or question"),
        }
    }

    pub fn approve(&mut self, caller: Caller, request: Approve) -> Result<Accepted, Error> {
        if request.outcome == ApprovalOutcome::Cancelled {
            return Err(Error::invalid("outcome: expected allowed-once or rejected"));
        }
        let asked = self.state.pending.approvals.iter().find(|approval| approval.approval_id == request.approval_id);
        let asked = asked.ok_or_else(|| self.not_pending(&request.approval_id))?;
        let what = match &asked.subject {
            Some(ApprovalSubject::Push { credential_of: Some(user), .. })
                if request.outcome == ApprovalOutcome::AllowedOnce && user.to_string() != caller.author.id =>
            {
                let message = "this push would use somebody else's git credential, so only they can allow it";
                return Err(Error::new(ErrorCode::SessionForbidden, message));
            }
            Some(ApprovalSubject::Push { url, .. }) => format!("push to {url}"),
            Some(ApprovalSubject::Host { host }) => format!("connection to {host}"),
            None => asked.tool_name.clone(),
        };
        let actor = Actor { tenant: self.holder.tenant, name: caller.author.label(), key: CallKey::fresh() };
        let detail = format!("{what}: {}", json::name(&request.outcome));
        self.staged.deeds.push(actor.did(AuditAction::Approval, self.target.session, detail));
        self.decide(request.approval_id, request.outcome, Some(caller.author));
        Ok(ACCEPTED)
    }

    pub fn answer(
        &mut self,
        caller: Caller,
        Answer { question_id: id, answers, .. }: Answer,
    ) -> Result<Accepted, Error> {
        let asked = self.state.pending.questions.iter().find(|asked| asked.question_id == id);
        let call = self.state.turn.calls().iter().find(|call| matches!(&call.stage, Stage::Asked(own) if *own == id));
        let (asked, seq) = asked.zip(call.and_then(|call| call.logged)).ok_or_else(|| self.not_pending(&id))?;
        if let Some(stray) =
            answers.iter().find(|answer| asked.questions.iter().all(|question| question.id != answer.id))
        {
            return Err(Error::invalid(format!("answers: no question has the id {:?}", json::prefix(&stray.id, 100))));
        }
        let text = serde_json::json!({"answers": answers}).to_string();
        if text.len() > limits::ANSWER_BYTES {
            return Err(Error::too_large(format!("answers: at most {} bytes", limits::ANSWER_BYTES)));
        }
        self.stage(Body::QuestionAnswered(QuestionAnswered { id, by: caller.author }));
        self.finish_call(seq, Outcome::of(text));
        Ok(ACCEPTED)
    }

    pub fn kill_job(&mut self, caller: Caller, request: KillJob) -> Result<Accepted, Error> {
        self.stop_job(&request.job_id, Some(caller.author)).map(|_| ACCEPTED)
    }
}
