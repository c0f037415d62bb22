//! Subagents. The child's id is logged before it exists and every later step can be repeated, so a new owner simply
//! goes on waiting for the same child.

use remuda_log::{
    next::{Next, next},
    projections::turn::Stage,
};
use remuda_proto::{
    Error, Seq, SessionId, Target,
    events::*,
    message::{Block, Message, Role, Source},
};
use remuda_tools::{Effect, Outcome};
use tokio::sync::oneshot;
use tracing::Span;

use super::Call;
use crate::session::{
    Session,
    errand::{Errand, RETRY_PAUSE},
};

const MODE: &str = "continuable";

/// How a child's newest turn ended, and its last reply.
pub struct Report(Option<EndReason>, Option<Seq>);

#[derive(Clone)]
struct Brief {
    label: String,
    prompt: String,
    model: Option<ModelRef>,
}

fn with_child(outcome: Outcome, child: &str) -> Outcome {
    outcome.with(&serde_json::json!({"sessionId": child}))
}

impl Session {
    fn child(&self, id: &str) -> Option<Target> {
        Some(Target { session: SessionId(id.parse().ok()?), root: self.target.root })
    }

    pub(super) fn catalog_child(&mut self, call: &Call, label: String) {
        let (child_id, child_created_at, mode) = (SessionId::fresh().to_string(), remuda_proto::now(), MODE.to_owned());
        self.stage_started(call, Some(child_id.clone()));
        self.stage(Body::SubagentCatalog(SubagentCatalog { version: 0, child_id, child_created_at, mode, label }));
    }

    pub(super) fn delegate(&mut self, call: Call, effect: Effect, child: &str) -> Option<Outcome> {
        let (Effect::Subagent { label, prompt }, Some(child)) = (effect, self.child(child)) else {
            return Some(super::unknown_outcome());
        };
        let brief = Brief { label, prompt, model: Some(self.model().reference()) };
        self.run(call, async move |errand, call| {
            errand.act(|_| ()).await;
            errand.query(|| errand.node.store.create_child(errand.target.session, child.session)).await?;
            let report = loop {
                match wait_for(&errand, child, brief.clone()).await {
                    Ok(report) => break report,
                    Err(_) => tokio::time::sleep(RETRY_PAUSE).await,
                }
            };
            let outcome = outcome(&errand, child, report).await?;
            errand.report(&call, Ok(with_child(outcome, &child.session.to_string()))).await
        });
        None
    }

    /// For a turn that ends at once. Each child is stopped after the commit, by when the errand that would start it
    /// is dead.
    pub(in crate::session) fn abandon_children(&mut self) {
        for open in self.state.turn.calls().to_vec() {
            let (Some(seq), Stage::Delegated(id)) = (open.logged, open.stage) else { continue };
            self.finish_call(seq, with_child(super::cancelled(), &id));
            let (node, Some(child)) = (self.node.clone(), self.child(&id)) else { continue };
            let stop = async move { node.sessions.open(&node, child).act(|child| child.stop_turn(None)).await };
            self.staged.afterwards(|| drop(tokio::spawn(stop)));
        }
    }

    fn take_brief(&mut self, Brief { label, prompt, model }: Brief, cause: &Span) {
        let descriptor = SubagentDescriptor {
            version: 3,
            mode: MODE.to_owned(),
            provider: "spawn".to_owned(),
            label: label.clone(),
        };
        self.stage(Body::SubagentDescriptor(descriptor));
        self.stage_permission(self.permission(), None);
        self.stage(Body::Title(Title {
            title: label,
            message_seqs: vec![],
            source: TitleSource::User { author: None },
        }));
        if let Some(model) = model {
            self.stage(Body::ModelChosen(ModelChosen { model, by: None }));
        }
        let message = Message::new(Role::User, vec![Block::Text { text: prompt }], Source::of(Source::USER));
        self.trace.note_prompt(message.id.clone(), cause);
        self.enqueue(InboxList::NextTurn, message);
    }

    /// Called after each commit.
    pub(in crate::session) fn report_to_parent(&mut self) {
        if let Some(parent) = self.tools.parent.take_if(|_| next(&self.state) == Next::Idle) {
            let _ = parent.send(Report(self.state.turn.last_end.clone(), self.state.turn.last_said));
        }
    }

    pub(in crate::session) fn has_waiting_parent(&self) -> bool {
        self.tools.parent.as_ref().is_some_and(|parent| !parent.is_closed())
    }
}

async fn wait_for(errand: &Errand, child: Target, brief: Brief) -> Result<Report, Error> {
    let (done, mut report) = oneshot::channel();
    let (parent, cause) = (errand.clone(), Span::current());
    let begin = move |child: &mut Session| {
        if child.state.cursor() == Seq::NONE && !parent.is_killed() && !parent.stop.is_cancelled() {
            child.take_brief(brief, &cause);
        }
        child.tools.parent = Some(done);
    };
    let child = errand.node.sessions.open(&errand.node, child);
    child.act(begin).await?;
    if let Some(report) = errand.stop.run_until_cancelled(&mut report).await {
        return report.map_err(|_| Error::unavailable());
    }
    child.act(|child| child.stop_turn(None)).await?;
    report.await.map_err(|_| Error::unavailable())
}

async fn outcome(errand: &Errand, child: Target, Report(end, said): Report) -> Result<Outcome, String> {
    let stored = errand.query(|| errand.node.store.events_at(child.session, said.as_slice())).await?;
    let said =
        stored.first().and_then(|json| Some(Event::decode(json).ok()?.body.message()?.text())).unwrap_or_default();
    Ok(match end {
        Some(EndReason::Completed | EndReason::MaxTokens) => Outcome::of(said),
        Some(EndReason::Error { error }) => {
            Outcome::failed("SUBAGENT_FAILED", format!("The subagent failed: {}\n{said}", error.message))
        }
        _ if errand.stop.is_cancelled() => super::cancelled(),
        _ => Outcome::failed("SUBAGENT_STOPPED", format!("A person stopped the subagent.\n{said}")),
    })
}
