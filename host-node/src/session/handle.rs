//! How the rest of the node talks to an actor.

use std::sync::Arc;

use bytes::Bytes;
use remuda_proto::{CallKey, Error, grpc::Resume};
use tokio::sync::{mpsc, oneshot};

use super::Session;
use crate::feed::{Address, Feed};

const MAILBOX: usize = 1024;

pub type Answer = Result<Bytes, Error>;

pub struct Change {
    pub key: CallKey,
    /// Stages the call's events. It must stage nothing if it fails.
    pub apply: Box<dyn FnOnce(&mut Session) -> Answer + Send>,
    pub reply: oneshot::Sender<Answer>,
    pub span: tracing::Span,
}

/// Boxed, because a mailbox allocates room for many.
pub enum Command {
    Change(Box<Change>),
    Act(Box<dyn FnOnce(&mut Session) + Send>),
    Read(Box<dyn FnOnce(&Session) + Send>),
    Watch(Box<(Address, Option<Resume>)>),
}

/// Every method answers `unavailable` if the actor is gone or swamped, and the gateway then tries again.
#[derive(Clone)]
pub struct Handle {
    mailbox: mpsc::Sender<Command>,
    pub feed: Arc<Feed>,
}

impl Handle {
    pub(super) fn new() -> (Self, mpsc::Receiver<Command>) {
        let (mailbox, commands) = mpsc::channel(MAILBOX);
        (Self { mailbox, feed: Arc::default() }, commands)
    }

    /// Applies a call once, however often `key` comes, and answers after the commit.
    pub async fn change(&self, key: CallKey, apply: impl FnOnce(&mut Session) -> Answer + Send + 'static) -> Answer {
        let (reply, answer) = oneshot::channel();
        let span = tracing::Span::current();
        self.send(Command::Change(Box::new(Change { key, apply: Box::new(apply), reply, span })))?;
        answer.await.map_err(|_| Error::unavailable())?
    }

    /// Runs `act` in the actor, and answers after the commit. It waits for room, since its callers are few.
    pub async fn act<T: Send + 'static>(
        &self,
        act: impl FnOnce(&mut Session) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let (reply, answer) = oneshot::channel();
        let act = |session: &mut Session| {
            let value = act(session);
            session.staged.afterwards(|| drop(reply.send(value)));
        };
        self.mailbox.send(Command::Act(Box::new(act))).await.map_err(|_| Error::unavailable())?;
        answer.await.map_err(|_| Error::unavailable())
    }

    /// Reads committed state.
    pub async fn read<T: Send + 'static>(&self, read: impl FnOnce(&Session) -> T + Send + 'static) -> Result<T, Error> {
        let (reply, answer) = oneshot::channel();
        self.send(Command::Read(Box::new(|session| drop(reply.send(read(session))))))?;
        answer.await.map_err(|_| Error::unavailable())
    }

    pub fn watch(&self, address: Address, resume: Option<Resume>) -> Result<(), Error> {
        self.send(Command::Watch(Box::new((address, resume))))
    }

    fn send(&self, command: Command) -> Result<(), Error> {
        self.mailbox.try_send(command).map_err(|_| Error::unavailable())
    }
}
