//! This node's copies of workspaces.

use std::{
    collections::HashMap,
    fs, io,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use remuda_proto::SessionId;

use crate::{
    Head, Result, Workspace,
    blobs::{BlobStore, Blobs},
    blocking,
    files::Files,
    sandbox::{self, Sandbox},
};

pub struct Options {
    /// The node's data directory.
    pub data: PathBuf,
    pub blobs: BlobStore,
    pub sandbox: sandbox::Options,
}

pub struct Workspaces {
    dir: PathBuf,
    blobs: BlobStore,
    sandbox: Arc<Sandbox>,
    /// A copy has one user at a time: an open workspace, or whoever removes it.
    locks: Mutex<HashMap<SessionId, Weak<tokio::sync::Mutex<()>>>>,
}

pub(crate) fn private_dir(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

impl Workspaces {
    pub fn new(options: Options) -> io::Result<Self> {
        let dir = options.data.join("workspaces");
        private_dir(&dir)?;
        let sandbox = Arc::new(Sandbox::new(options.sandbox, &options.data.canonicalize()?));
        Ok(Self { dir: dir.canonicalize()?, blobs: options.blobs, sandbox, locks: Mutex::default() })
    }

    pub fn blobs(&self, root: SessionId) -> Blobs {
        self.blobs.of(root)
    }

    /// A file on the node's own disk that has no name, and so cannot be left behind.
    pub fn scratch(&self) -> io::Result<fs::File> {
        tempfile::tempfile_in(&self.dir)
    }

    fn lock(&self, root: SessionId) -> Arc<tokio::sync::Mutex<()>> {
        let mut locks = self.locks.lock();
        locks.get(&root).and_then(Weak::upgrade).unwrap_or_else(|| {
            let lock = Arc::default();
            locks.retain(|_, held| held.strong_count() > 0);
            locks.insert(root, Arc::downgrade(&lock));
            lock
        })
    }

    /// Waits until an earlier use of this copy has ended, and brings it in line with `head`.
    pub async fn open(&self, root: SessionId, head: Option<Head>) -> Result<Arc<Workspace>> {
        let lock = self.lock(root).lock_owned().await;
        let (dir, blobs, sandbox) = (self.dir.join(root.to_string()), self.blobs(root), self.sandbox.clone());
        blocking(move || Workspace::open(dir, blobs, sandbox, head, lock).map(Arc::new)).await
    }

    /// The copies that are not in use, and for how long each has not been.
    pub fn idle(&self) -> io::Result<Vec<(SessionId, Duration)>> {
        let copies = fs::read_dir(&self.dir)?.flatten().filter_map(|entry| {
            let root = SessionId(entry.file_name().to_str()?.parse().ok()?);
            let unused = entry.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
            self.locks.lock().get(&root).is_none_or(|lock| lock.strong_count() == 0).then_some((root, unused))
        });
        Ok(copies.collect())
    }

    /// Removes the local copy once it is out of use. The checkpoints stay.
    pub async fn discard(&self, root: SessionId) -> Result<()> {
        let (lock, dir) = (self.lock(root).lock_owned().await, self.dir.clone());
        blocking(move || {
            let _lock = lock;
            Ok(Files::at(&dir, None)?.remove(Path::new(&root.to_string()))?)
        })
        .await
    }
}
