//! The tabs that follow a session's log, and the snapshots of those that are joining.

use bytes::Bytes;
use futures_util::{StreamExt, future::BoxFuture, stream::FuturesUnordered};
use remuda_proto::{
    Error, Seq,
    calls::{Extent, Page},
    grpc,
    json::Object,
    limits,
};

use super::relay::{Frame, Relay};
use crate::{access::Access, calls, mux::Sink};

/// Joiners that came at one mark and want the same snapshot. Frames after the mark wait here while it is read.
struct Group {
    id: u64,
    extent: Extent,
    live: bool,
    sinks: Vec<Sink>,
    backlog: Vec<Frame>,
    backlog_bytes: usize,
}

#[derive(Default)]
pub struct Followers {
    pub relay: Relay,
    tabs: Vec<Tab>,
    groups: Vec<Group>,
    last_group: u64,
    snapshots: FuturesUnordered<BoxFuture<'static, (u64, Result<Bytes, Error>)>>,
}

struct Tab {
    sink: Sink,
    live: bool,
    views: bool,
}

impl Tab {
    fn deliver(&self, frames: &[Frame]) {
        let wanted = frames.iter().filter(|frame| self.live || !frame.live);
        self.sink.send(wanted.map(|frame| frame.viewed.as_ref().filter(|_| self.views).unwrap_or(&frame.value)));
    }
}

async fn snapshot(access: Access, mark: grpc::Mark, extent: Extent, revision: Option<u64>) -> Result<Bytes, Error> {
    let address = access.target().session.into();
    let page = Page { address, through_seq: Some(Seq(mark.cursor)), before_seq: None, extent };
    let page = calls::within(calls::DEADLINE, access.call("", &page)).await?;
    let mut snapshot = Object::typed("snapshot").raw("header", &mark.header_json).field("cursor", &mark.cursor);
    snapshot = snapshot.merge(&page).raw("projections", &mark.projections_json);
    if let Some(revision) = revision {
        let baseline = Object::default().field("revision", &revision);
        let baseline = mark.attempt.iter().fold(baseline, |baseline, open| baseline.raw("activeAttempt", &open.json));
        snapshot = snapshot.raw("assistantStream", &baseline.finish());
    }
    Ok(snapshot.finish())
}

impl Followers {
    /// With no tab there is nothing to resume.
    pub fn resume_point(&mut self) -> Option<grpc::Resume> {
        if self.is_empty() {
            self.relay = Relay::default();
        }
        self.relay.resume_point()
    }

    /// Hands every tab the frames that the relay has made.
    pub fn send(&mut self) {
        let frames = std::mem::take(&mut self.relay.frames);
        if frames.is_empty() {
            return;
        }
        self.tabs.iter().for_each(|tab| tab.deliver(&frames));
        for group in &mut self.groups {
            group.backlog.extend_from_slice(&frames);
            group.backlog_bytes += frames.iter().map(|frame| frame.value.len()).sum::<usize>();
            if group.backlog_bytes > limits::SOCKET_BACKLOG_BYTES {
                group.sinks.iter().for_each(|sink| sink.fail(&Error::overflow()));
            }
        }
    }

    pub fn admit(&mut self, mark: grpc::Mark, joiners: Vec<(Access, Sink, Extent, bool)>) {
        self.relay.mark(&mark);
        self.send();
        let earlier = self.groups.len();
        for (access, sink, extent, live) in joiners {
            if let Some(group) =
                self.groups[earlier..].iter_mut().find(|group| (group.extent, group.live) == (extent, live))
            {
                group.sinks.push(sink);
                continue;
            }
            self.last_group += 1;
            let (id, read) =
                (self.last_group, snapshot(access, mark.clone(), extent, live.then_some(self.relay.revision)));
            self.snapshots.push(Box::pin(async move { (id, read.await) }));
            self.groups.push(Group { id, extent, live, sinks: vec![sink], backlog: Vec::new(), backlog_bytes: 0 });
        }
    }

    /// Waits for a snapshot, and makes followers of its group.
    pub async fn load_next(&mut self) {
        let Some((id, snapshot)) = self.snapshots.next().await else { return std::future::pending().await };
        for group in self.groups.extract_if(.., |group| group.id == id) {
            for sink in group.sinks {
                match &snapshot {
                    Ok(snapshot) => sink.show(snapshot),
                    Err(error) => sink.fail(error),
                }
                let tab = Tab { sink, live: group.live, views: group.extent.views == Some(true) };
                tab.deliver(&group.backlog);
                self.tabs.push(tab);
            }
        }
    }

    pub fn prune(&mut self) {
        self.tabs.retain(|tab| tab.sink.is_open());
        self.groups.retain(|group| group.sinks.iter().any(Sink::is_open));
    }

    pub fn is_empty(&self) -> bool {
        self.tabs.is_empty() && self.groups.is_empty()
    }

    pub fn fail(&mut self, error: &Error) {
        let joining = self.groups.iter().flat_map(|group| &group.sinks);
        self.tabs.iter().map(|tab| &tab.sink).chain(joining).for_each(|sink| sink.fail(error));
    }
}
