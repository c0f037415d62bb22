//! The standing context that the model has been given, so that each part is sent again only when it changes.

use std::collections::BTreeMap;

use remuda_proto::{
    Seq,
    events::{Body, Event},
};
use serde::{Deserialize, Serialize};

use super::Projection;

/// The digest and the event of the newest message of each source kind that has a digest.
#[derive(Default, Serialize, Deserialize)]
pub struct Briefing(pub BTreeMap<String, (String, Seq)>);

impl Projection for Briefing {
    const KEY: &'static str = "briefing";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        match &event.body {
            Body::UserMessage(message) => {
                self.0.extend(
                    message.source.digest.clone().map(|digest| (message.source.kind.clone(), (digest, event.seq))),
                );
            }
            Body::CompactionSummary(summary) => self.0.retain(|_, (_, seq)| !summary.shadowed_seqs.contains(seq)),
            _ => {}
        }
        false
    }
}
