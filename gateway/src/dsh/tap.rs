//! One of the gateway's own streams, read inside the gateway.

use std::{
    collections::HashMap,
    future::poll_fn,
    marker::PhantomData,
    sync::Arc,
    task::{Context, Poll},
};

use remuda_proto::{
    Error, SessionId, SessionRef,
    frames::{IndexItem, StateItem},
};
use serde::de::DeserializeOwned;

use crate::{
    admission::Principal,
    mux::{Outbox, Sink},
};

/// Dropping it cancels the stream.
pub struct Tap<T> {
    outbox: Arc<Outbox>,
    sink: Sink,
    item: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned> Tap<T> {
    fn new() -> Self {
        let outbox = Arc::<Outbox>::default();
        Self { sink: Sink::new(outbox.clone(), String::new()), outbox, item: PhantomData }
    }

    fn poll(&self, context: &Context) -> Poll<Result<T, Error>> {
        let Some(entry) = self.outbox.pop(context.waker()) else { return Poll::Pending };
        Poll::Ready(match entry.is_last {
            true => Err(serde_json::from_slice(&entry.value).unwrap_or_else(|_| Error::internal())),
            false => serde_json::from_slice(&entry.value).map_err(|_| Error::internal()),
        })
    }

    pub async fn next(&self) -> Result<T, Error> {
        poll_fn(|context| self.poll(context)).await
    }
}

impl<T> Drop for Tap<T> {
    fn drop(&mut self) {
        self.sink.cancel();
    }
}

impl Tap<IndexItem> {
    pub fn index(principal: &Principal) -> Self {
        let tap = Self::new();
        principal.gateway.index.join(principal, tap.sink.clone());
        tap
    }
}

impl Tap<StateItem> {
    pub async fn state(principal: &Principal, session: &SessionRef, present: bool) -> Result<Self, Error> {
        let tap = Self::new();
        principal.watch_state(tap.sink.clone(), session, present).await.map(|()| tap)
    }
}

/// The states of several sessions. The warden does not see taps, so whoever holds these must drop what access has left.
#[derive(Default)]
pub struct States(pub HashMap<SessionId, Tap<StateItem>>);

impl States {
    /// Starts afresh if the session is here already. One that the caller may not see is left out.
    pub async fn open(&mut self, principal: &Principal, session: SessionId, present: bool) -> Result<(), Error> {
        match Tap::state(principal, &session.into(), present).await {
            Ok(tap) => drop(self.0.insert(session, tap)),
            Err(error) if error.code == remuda_proto::ErrorCode::SessionNotFound => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// A deleted session is dropped. After any other failure the tab has to start again.
    pub async fn next(&mut self) -> Result<StateItem, Error> {
        loop {
            let ready = |context: &mut Context| {
                let polled = self.0.iter().map(|(session, tap)| tap.poll(context).map(|item| (*session, item)));
                polled.into_iter().find(Poll::is_ready).unwrap_or(Poll::Pending)
            };
            match poll_fn(ready).await {
                (session, Err(error)) if error.code == remuda_proto::ErrorCode::SessionNotFound => {
                    drop(self.0.remove(&session))
                }
                (_, item) => return item,
            }
        }
    }
}
