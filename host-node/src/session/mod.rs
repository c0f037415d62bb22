//! A session's actor: the one task that appends to its log.
//!
//! Calls and the driver stage events. A commit then stores them all, and only after it are calls answered, events
//! published and model calls started. The actor waits for each commit, so nothing uncommitted can be seen. Whatever
//! takes time runs as an [`errand`], which reports back through the mailbox.

mod actor;
mod allowance;
mod briefing;
mod calls;
mod commit;
mod compaction;
mod context;
mod driver;
mod errand;
mod files;
mod handle;
mod load;
mod model_call;
mod request;
mod title;
mod tools;
mod trace;
mod watch;

use std::sync::Arc;

pub use actor::spawn;
pub use calls::{COMMANDS, Content};
pub use commit::summary;
pub use handle::Handle;
use remuda_log::State;
use remuda_proto::Member;
use remuda_proto::{CallKey, Epoch, Target, calls::SessionRole, events::Header, message::Author};

use crate::{
    feed::Feed,
    node::{Lease, Models, Node, Running},
};

#[derive(Clone)]
pub struct Caller {
    pub author: Author,
    pub key: CallKey,
    pub role: SessionRole,
    /// Says which of their budgets is used up, if one is.
    pub exhausted: Option<String>,
}

pub struct Session {
    node: Arc<Node>,
    target: Target,
    header: Header,
    /// The person who owns it.
    holder: Member,
    models: Models,
    lease: Arc<Lease>,
    epoch: Epoch,
    handle: Handle,
    feed: Arc<Feed>,
    /// Includes what is staged.
    state: State,
    staged: commit::Staged,
    committed: commit::Committed,
    context: context::Context,
    model_call: Option<model_call::ModelCall>,
    briefing: briefing::Briefing,
    tools: tools::Tools,
    cloning: Option<errand::Task>,
    compacting: Option<errand::Task>,
    titling: Option<errand::Task>,
    running: Option<Running>,
    /// Among the node's running turns.
    place: Option<allowance::Place>,
    trace: trace::Trace,
}

/// Why an actor ends before it is idle.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("the session is not this node's")]
    NotOwner,
    #[error(transparent)]
    Store(#[from] remuda_store::Error),
    /// Says where and not what, because the text of a JSON error can quote a prompt.
    #[error("a stored event cannot be read, at column {}", .0.column())]
    Damaged(#[from] serde_json::Error),
}

impl From<Stop> for remuda_proto::Error {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::NotOwner => Self::unavailable(),
            Stop::Store(error) => error.into(),
            damaged @ Stop::Damaged(_) => {
                tracing::error!(error = %damaged, "a call failed");
                Self::internal()
            }
        }
    }
}
