//! What a session may use: a place among the node's turns, its speaker's budget, and its tenant's models.

use remuda_fair::Ticket;
use remuda_log::next::{Next, next};
use remuda_proto::{Member, events::ModelRef, message::Usage};
use remuda_store::usage::Spent;

use super::{Session, Stop, errand::patiently};
use crate::node::Models;

pub struct Place {
    ticket: Ticket,
    /// When the driver last looked.
    held: bool,
}

/// Resolves when the driver should look again.
pub async fn granted(place: &Option<Place>) {
    match place {
        Some(Place { ticket, held: false }) => Box::pin(ticket.granted()).await,
        _ => std::future::pending().await,
    }
}

impl Session {
    /// A subagent works for whoever its root does, until somebody prompts it.
    pub(super) fn speaker(&self) -> Member {
        let of_root = || (self.target.session != self.target.root).then(|| self.lease.family.rules().speaker)?;
        Member { user: self.state.speaker.user.or_else(of_root).unwrap_or(self.holder.user), ..self.holder }
    }

    /// A session holds a place while it has work. A subagent that its parent waits for works in the parent's.
    pub(super) fn seek_place(&mut self) {
        if matches!(next(&self.state), Next::Idle | Next::AwaitPerson) || self.has_waiting_parent() {
            self.place = None;
        } else {
            let place =
                self.place.get_or_insert_with(|| Place { ticket: self.node.turns.queue(self.holder), held: false });
            place.held = place.ticket.is_granted();
        }
    }

    pub(super) fn waits_for_place(&self) -> bool {
        self.place.as_ref().is_some_and(|place| !place.held)
    }

    pub fn use_models(&mut self, models: Models) {
        if models.version > self.models.version {
            self.models = models;
        }
    }

    /// Comes before each model call. Brings the models up to date, and says which budget is used up, if one is.
    pub(super) async fn check_allowance(&mut self) -> Result<Option<String>, Stop> {
        let (node, speaker) = (self.node.clone(), self.speaker());
        let allowance = patiently(|| node.store.allowance(speaker)).await?;
        if allowance.models_version > self.models.version {
            self.use_models(patiently(|| node.models(speaker.tenant, allowance.models_version)).await?);
        }
        Ok(allowance.exhausted)
    }

    /// It is committed with the events that are staged with it, and so counts exactly once.
    pub(super) fn spend(&mut self, model: ModelRef, usage: Usage) {
        let counts =
            [Some(usage.input_tokens), Some(usage.output_tokens), usage.cache_read_tokens, usage.cache_write_tokens];
        for (kind, tokens) in ["input", "output", "cache_read", "cache_write"].into_iter().zip(counts) {
            metrics::counter!("remuda_model_tokens_total", "kind" => kind).increment(tokens.unwrap_or(0));
        }
        self.staged.spent.push(Spent { by: self.speaker(), model, usage });
    }
}
