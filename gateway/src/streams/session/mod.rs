//! `session/follow` and `session/state`. One task per watched session subscribes once, however many tabs there are.

mod channel;
mod follow;
mod presence;
mod relay;
mod state;

use std::collections::HashMap;

use parking_lot::Mutex;
use remuda_proto::{SessionId, calls::Extent, grpc};
use tokio::{sync::mpsc, time::Instant};

use crate::{access::Access, mux::Sink};

pub struct Joiner {
    access: Access,
    sink: Sink,
    wants: Wants,
    since: Instant,
}

pub enum Wants {
    Log {
        extent: Extent,
        live: bool,
    },
    /// `present` is false for a watcher that stands for no person looking at the session.
    State {
        present: bool,
    },
}

impl Joiner {
    pub fn new(access: Access, sink: Sink, wants: Wants) -> Self {
        Self { access, sink, wants, since: Instant::now() }
    }
}

/// The queue has no bound of its own: its task never waits on anything, and joiners are limited per socket.
enum Input {
    Join(Box<Joiner>),
    Published(Box<grpc::State>),
}

#[derive(Default)]
pub struct Sessions(Mutex<HashMap<SessionId, mpsc::UnboundedSender<Input>>>);

impl Sessions {
    pub fn join(&self, joiner: Joiner) {
        let mut channels = self.0.lock();
        let channel = channels.entry(joiner.access.target().session).or_insert_with(|| channel::spawn(&joiner.access));
        // A channel leaves the map before it stops listening.
        let _ = channel.send(Input::Join(Box::new(joiner)));
    }

    /// Removes a channel, unless somebody has just joined it.
    fn retire(&self, session: SessionId, inputs: &mpsc::UnboundedReceiver<Input>) -> bool {
        let mut channels = self.0.lock();
        inputs.is_empty() && channels.remove(&session).is_some()
    }
}
