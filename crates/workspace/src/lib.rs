//! A session's files: confined access, the sandbox that runs commands on them, checkpoints, and blobs.

mod archive;
pub mod blobs;
pub mod checkpoint;
pub mod files;
mod git;
mod local;
pub mod sandbox;
mod workspace;

use std::io;

pub use local::{Options, Workspaces};
pub use workspace::{Head, Workspace};

/// Where the sandbox shows the workspace.
pub const ROOT: &str = "/workspace";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the blob store failed: {0}")]
    Blobs(#[from] object_store::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("a checkpoint is damaged")]
    Damaged,
}

impl Error {
    /// Trying again will not help.
    pub fn is_lasting(&self) -> bool {
        matches!(self, Self::Damaged | Self::Blobs(object_store::Error::NotFound { .. }))
    }

    pub fn is_missing(&self) -> bool {
        match self {
            Self::Blobs(error) => matches!(error, object_store::Error::NotFound { .. }),
            Self::Io(error) => error.kind() == io::ErrorKind::NotFound,
            Self::Damaged => false,
        }
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Runs file work off the async threads. It runs to its end even if the caller stops waiting.
pub async fn blocking<T: Send + 'static, E: From<io::Error> + Send + 'static>(
    work: impl FnOnce() -> Result<T, E> + Send + 'static,
) -> Result<T, E> {
    tokio::task::spawn_blocking(work).await.map_err(io::Error::other)?
}

/// Threads for one job, so that a long search in one session does not queue another's checkpoint behind it.
fn threads(count: usize) -> io::Result<rayon::ThreadPool> {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().map_err(io::Error::other)
}

fn cores() -> usize {
    static CORES: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from).min(8));
    *CORES
}
