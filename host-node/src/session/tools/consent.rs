//! Approvals: asking, deciding and withdrawing them, and how a sandbox's connection waits for one.

use futures_util::future::BoxFuture;
use remuda_egress::Consent;
use remuda_proto::{
    UserId,
    events::*,
    frames::PendingApproval,
    hosts::{Destination, HostRule},
    message::Author,
};
use tokio::sync::oneshot;

use crate::session::{Session, errand::Errand};

/// A program that tries one host after another must not bury people in requests.
const PENDING_APPROVALS: usize = 16;

/// Asks on behalf of one tool call.
pub struct Asker {
    errand: Errand,
    call_id: String,
    tool_name: &'static str,
    /// Whose credential a push would use.
    pub credential_of: Option<UserId>,
}

impl Asker {
    pub fn new(errand: &Errand, call_id: &str, tool_name: &'static str) -> Self {
        Self { errand: errand.clone(), call_id: call_id.to_owned(), tool_name, credential_of: None }
    }

    async fn is_listed(&self, destination: &Destination) -> bool {
        let Errand { node, holder, lease, .. } = &self.errand;
        if lease.family.rules().allowed_hosts.contains(&destination.to_string()) {
            return true;
        }
        let rules = self.errand.query(|| node.store.allowed_hosts(holder.tenant)).await.unwrap_or_default();
        rules.iter().any(|rule| rule.parse::<HostRule>().is_ok_and(|rule| rule.admits(destination)))
    }

    async fn ask(&self, subject: ApprovalSubject) -> bool {
        let (call_id, tool_name, (decided, decision)) = (self.call_id.clone(), self.tool_name, oneshot::channel());
        self.errand.act(move |session| session.await_decision(&call_id, tool_name, subject, decided)).await;
        decision.await.unwrap_or(false)
    }
}

impl Consent for Asker {
    fn owned(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.errand.node.confirmed())
    }

    fn allows_host<'a>(&'a self, destination: &'a Destination) -> BoxFuture<'a, bool> {
        Box::pin(async {
            self.is_listed(destination).await || self.ask(ApprovalSubject::Host { host: destination.to_string() }).await
        })
    }

    fn allows_push(&self, url: String, refs: Vec<String>) -> BoxFuture<'_, bool> {
        Box::pin(self.ask(ApprovalSubject::Push { url, refs, credential_of: self.credential_of }))
    }
}

impl Session {
    pub(super) fn ask_approval(&mut self, call_id: &str, tool_name: &str, subject: Option<ApprovalSubject>) -> String {
        let reason = match &subject {
            None => "In this session every command and write needs approval.".to_owned(),
            Some(ApprovalSubject::Host { host }) => format!("Connect to {host}, now and for the rest of this session."),
            Some(ApprovalSubject::Push { url, refs, .. }) => format!("Push to {url}: {}", refs.join(", ")),
        };
        let (id, call_id, tool_name) = (self.state.pending.next_id(), call_id.to_owned(), tool_name.to_owned());
        self.stage(Body::ApprovalAsked(ApprovalAsked {
            id: id.clone(),
            tool_name,
            call_id,
            reason: Some(reason),
            subject,
        }));
        id
    }

    /// Connections to one host share one approval. Each push has its own. Dropping `decided` refuses.
    fn await_decision(
        &mut self,
        call_id: &str,
        tool_name: &str,
        subject: ApprovalSubject,
        decided: oneshot::Sender<bool>,
    ) {
        let pending = &self.state.pending;
        let shared = match &subject {
            ApprovalSubject::Host { host } if pending.allowed_hosts.contains(host) => {
                return decided.send(true).unwrap_or_default();
            }
            ApprovalSubject::Host { host } if pending.refused_hosts.contains(host) => return,
            ApprovalSubject::Host { .. } => {
                pending.approvals.iter().find(|approval| approval.subject.as_ref() == Some(&subject))
            }
            ApprovalSubject::Push { .. } if self.permission() == Permission::ReadOnly => return,
            ApprovalSubject::Push { .. } => None,
        };
        let id = match shared {
            Some(approval) => approval.approval_id.clone(),
            // A connection that was given up, or a call that was stopped, can still have its request in the mailbox.
            None if pending.approvals.len() >= PENDING_APPROVALS || decided.is_closed() => return,
            None => self.ask_approval(call_id, tool_name, Some(subject)),
        };
        let waiting = self.tools.undecided.entry(id).or_default();
        waiting.retain(|other| !other.is_closed());
        waiting.push(decided);
    }

    /// The connections that wait hear of it once it is committed.
    pub(in crate::session) fn decide(&mut self, id: String, outcome: ApprovalOutcome, by: Option<Author>) {
        for waiting in self.tools.undecided.remove(&id).unwrap_or_default() {
            self.staged.afterwards(move || waiting.send(outcome == ApprovalOutcome::AllowedOnce).unwrap_or_default());
        }
        self.stage(Body::ApprovalDecided(ApprovalDecided { id, outcome, by }));
    }

    pub(in crate::session) fn withdraw_approvals(&mut self, which: impl Fn(&PendingApproval) -> bool) {
        let ids: Vec<_> = self
            .state
            .pending
            .approvals
            .iter()
            .filter(|approval| which(approval))
            .map(|approval| approval.approval_id.clone())
            .collect();
        ids.into_iter().for_each(|id| self.decide(id, ApprovalOutcome::Cancelled, None));
    }

    /// A request for a host outlives a command that gave up waiting, since the agent will try again, but not its turn.
    pub(in crate::session) fn withdraw_idle_approvals(&mut self) {
        let running: Vec<_> = self.state.jobs.running().filter_map(|job| job.call_id().map(str::to_owned)).collect();
        let cloning = self.cloning.is_some();
        self.withdraw_approvals(|approval| !running.contains(&approval.call_id) && !cloning);
    }

    pub(super) fn undecided_hosts(&self, call_id: &str) -> impl Iterator<Item = &String> {
        self.state.pending.approvals.iter().filter_map(move |approval| match &approval.subject {
            Some(ApprovalSubject::Host { host }) if approval.call_id == call_id => Some(host),
            _ => None,
        })
    }
}
