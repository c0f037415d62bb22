//! A session's actor: the one task that appends to its log.
//!
//! Calls and the driver stage events. A commit then stores them all, and only after it are calls answered, events
//! published and model calls started. The actor waits for each commit, so nothing uncommitted can be seen.

mod actor;
mod calls;
mod commit;
mod context;
mod driver;
mod handle;
mod load;
mod model_call;
mod watch;

use std::sync::Arc;

pub use actor::spawn;
pub use handle::Handle;
use remuda_log::State;
use remuda_proto::{Epoch, Target, events::Header, message::Author};

use crate::{
    feed::Feed,
    node::{Lease, Node, Running},
};

pub struct Caller {
    pub author: Author,
}

pub struct Session {
    node: Arc<Node>,
    target: Target,
    header: Header,
    lease: Arc<Lease>,
    epoch: Epoch,
    feed: Arc<Feed>,
    /// Includes what is staged.
    state: State,
    staged: commit::Staged,
    committed: commit::Committed,
    context: context::Context,
    model_call: Option<model_call::ModelCall>,
    running: Option<Running>,
}

/// Why an actor ends before it is idle.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error("the session is not this node's")]
    NotOwner,
    #[error(transparent)]
    Store(#[from] remuda_store::Error),
    /// Says where and not what, because the text of a JSON error can quote a prompt.
    #[error("a stored event cannot be read, at column {}", .0.column())]
    Damaged(#[from] serde_json::Error),
}
