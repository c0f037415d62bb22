//! Which outside addresses may be reached: the guard, a guarded HTTP client, and the sandbox's proxy.

mod git;
mod guard;
mod http;
mod proxy;

use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use futures_util::future::BoxFuture;
pub use git::Remote;
pub use guard::Guard;
use parking_lot::Mutex;
use remuda_proto::hosts::Destination;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const KEPT_REFUSALS: usize = 5;

/// The session's side of a decision.
pub trait Consent: Send + Sync {
    /// Resolves once this node is sure that the session is still its own.
    fn owned(&self) -> BoxFuture<'_, ()>;
    /// May wait for a person, as `allows_push` always does.
    fn allows_host<'a>(&'a self, destination: &'a Destination) -> BoxFuture<'a, bool>;
    fn allows_push(&self, url: String, refs: Vec<String>) -> BoxFuture<'_, bool>;
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("{0} is a private address, which only the operator can allow")]
    Private(String),
    #[error("the connection to {0} was not approved")]
    NotApproved(String),
    #[error("{0} cannot be reached: {1}")]
    Unreachable(String, String),
    #[error("{0}")]
    Invalid(String),
}

/// The way out for one tool call.
#[derive(Clone)]
pub struct Egress(Arc<Inner>);

struct Inner {
    guard: Arc<Guard>,
    consent: Box<dyn Consent>,
    asking: AtomicUsize,
    refusals: Mutex<Vec<Refusal>>,
}

impl Egress {
    pub fn new(guard: Arc<Guard>, consent: impl Consent + 'static) -> Self {
        let (asking, refusals) = Default::default();
        Self(Arc::new(Inner { guard, consent: Box::new(consent), asking, refusals }))
    }

    /// Asks for a host that the operator has not listed. No name is resolved before that, since a look-up can itself
    /// carry data out.
    pub async fn approve(&self, destination: &Destination) -> Result<(), Refusal> {
        self.0.guard.check_name(destination)?;
        if self.0.guard.lists(destination) || self.ask(self.0.consent.allows_host(destination)).await {
            return Ok(());
        }
        Err(Refusal::NotApproved(destination.to_string()))
    }

    /// The addresses to connect to, for a destination that is approved. Nothing else may be dialled.
    async fn addresses(&self, destination: &Destination) -> Result<Vec<SocketAddr>, Refusal> {
        self.0.consent.owned().await;
        self.0.guard.resolve(destination).await
    }

    async fn ask(&self, decision: BoxFuture<'_, bool>) -> bool {
        struct Asking<'a>(&'a AtomicUsize);
        impl Drop for Asking<'_> {
            fn drop(&mut self) {
                self.0.fetch_sub(1, Ordering::Relaxed);
            }
        }
        self.0.asking.fetch_add(1, Ordering::Relaxed);
        let _asking = Asking(&self.0.asking);
        decision.await
    }

    /// Whether a connection waits for a person.
    pub fn is_asking(&self) -> bool {
        self.0.asking.load(Ordering::Relaxed) > 0
    }

    /// The first few refusals of the proxy. Most programs show only its status code, and the agent needs the reason.
    pub fn refusals(&self) -> Vec<Refusal> {
        self.0.refusals.lock().clone()
    }

    fn note(&self, refusal: &Refusal) {
        let mut refusals = self.0.refusals.lock();
        if refusals.len() < KEPT_REFUSALS && !refusals.contains(refusal) {
            refusals.push(refusal.clone());
        }
    }

    /// The hosts that a sandboxed program should not send to the proxy, because they mean the sandbox itself.
    pub fn no_proxy(&self) -> &'static str {
        if self.0.guard.lists_loopback() { "localhost" } else { "localhost,127.0.0.1,::1" }
    }
}
