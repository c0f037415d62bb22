//! What waits for a person, and which hosts people have decided on.

use std::collections::BTreeSet;

use remuda_proto::{
    events::{ApprovalOutcome, ApprovalSubject, Body, Event},
    frames::{PendingApproval, PendingQuestion},
};
use serde::{Deserialize, Serialize};

use super::{Projection, View};

#[derive(Default, Serialize, Deserialize)]
pub struct Pending {
    pub approvals: Vec<PendingApproval>,
    pub questions: Vec<PendingQuestion>,
    pub allowed_hosts: BTreeSet<String>,
    /// Until the next turn, so that a program that retries does not ask again.
    pub refused_hosts: BTreeSet<String>,
    /// Ids are numbered, which tells one that is settled from one that never was without keeping any.
    asked: u64,
}

impl Pending {
    pub fn next_id(&self) -> String {
        format!("ask-{}", self.asked + 1)
    }

    pub fn was_asked(&self, id: &str) -> bool {
        id.strip_prefix("ask-")
            .and_then(|number| number.parse().ok())
            .is_some_and(|number| (1..=self.asked).contains(&number))
    }

    pub fn is_empty(&self) -> bool {
        self.approvals.is_empty() && self.questions.is_empty()
    }
}

impl Projection for Pending {
    const KEY: &'static str = "pending";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        let before = (self.approvals.len(), self.questions.len());
        match &event.body {
            Body::ApprovalAsked(asked) => {
                let asked = asked.clone();
                let (approval_id, call_id, tool_name) = (asked.id, asked.call_id, asked.tool_name);
                self.approvals.push(PendingApproval {
                    approval_id,
                    call_id,
                    tool_name,
                    reason: asked.reason,
                    subject: asked.subject,
                });
                self.asked += 1;
            }
            Body::ApprovalDecided(decided) => {
                for approval in self.approvals.extract_if(.., |approval| approval.approval_id == decided.id) {
                    match (approval.subject, decided.outcome) {
                        (Some(ApprovalSubject::Host { host }), ApprovalOutcome::AllowedOnce) => {
                            self.allowed_hosts.insert(host)
                        }
                        (Some(ApprovalSubject::Host { host }), ApprovalOutcome::Rejected) => {
                            self.refused_hosts.insert(host)
                        }
                        _ => false,
                    };
                }
            }
            Body::QuestionAsked(asked) => {
                let (question_id, call_id) = (asked.id.clone(), asked.call_id.clone());
                self.questions.push(PendingQuestion { question_id, call_id, questions: asked.questions.clone() });
                self.asked += 1;
            }
            Body::ToolResult(result) => {
                self.questions.retain(|asked| Some(&asked.call_id) != result.message.tool_call_id.as_ref())
            }
            Body::TurnStart(_) => self.refused_hosts.clear(),
            // An approval holds for its own session, not for a copy.
            Body::EndSeed(_) => self.allowed_hosts.clear(),
            Body::Imported(_) => *self = Self { asked: self.asked, ..Self::default() },
            _ => {}
        }
        before != (self.approvals.len(), self.questions.len())
    }

    fn view(&self) -> Option<View> {
        Some(View::Pending { approvals: self.approvals.clone(), questions: self.questions.clone() })
    }
}
