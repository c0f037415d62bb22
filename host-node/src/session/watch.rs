//! Answers to the gateways that watch a session. None of them appends anything.

use bytes::Bytes;
use remuda_proto::{
    Seq,
    calls::Extent,
    events::Event,
    grpc::{self, item::Kind},
    json,
};

use super::{Session, Stop};
use crate::{feed::Address, history};

pub fn record(event: &Event, event_json: Bytes) -> grpc::Record {
    let settles = event.body.attempt_id().map(|attempt_id| grpc::Settles {
        attempt_id: attempt_id.to_owned(),
        event_type: event.body.name().to_owned(),
    });
    grpc::Record { seq: event.seq.0, event_json, settles, view_json: Bytes::new() }
}

impl Session {
    /// Sends what the gateway missed since `resume`, and then a mark.
    pub(super) async fn watch(&mut self, address: &Address, resume: Option<grpc::Resume>) {
        if let Some(resume) = &resume {
            let Ok(missed) = self.missed_since(Seq(resume.cursor)).await else {
                return address.send(&[Kind::Lost(grpc::Nothing {})]);
            };
            address.send(&missed);
        }
        let mark = grpc::Mark {
            cursor: self.state.cursor().0,
            header_json: json::encode(&self.header),
            projections_json: json::encode(&self.state.projections()),
            states: self.states_after(Seq::NONE),
            attempt: None,
        };
        self.feed.mark(address, mark, resume.as_ref());
    }

    async fn missed_since(&mut self, cursor: Seq) -> Result<Vec<Kind>, Stop> {
        if cursor == self.state.cursor() {
            return Ok(Vec::new());
        }
        let extent = Extent { after_seq: Some(cursor), views: Some(true), ..Extent::default() };
        let slice = history::slice(&self.node.store, self.target.session, self.state.cursor(), extent).await?;
        if slice.after != cursor {
            return Ok(vec![Kind::Behind(grpc::Nothing {})]);
        }
        let item = |(json, view): (Vec<u8>, Option<Bytes>)| {
            Ok(Kind::Record(grpc::Record {
                view_json: view.unwrap_or_default(),
                ..record(&Event::decode(&json)?, json.into())
            }))
        };
        slice.events.into_iter().map(item).collect()
    }

    pub(super) fn states_after(&self, after: Seq) -> Vec<grpc::State> {
        let views = self.state.views_after(after).into_iter();
        views
            .map(|(key, seq, view)| {
                let json = json::encode(&view.into_frame(self.target.session, key, seq));
                grpc::State { key: key.to_owned(), seq: seq.0, json }
            })
            .collect()
    }
}
