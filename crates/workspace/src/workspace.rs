//! An open workspace.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io,
    os::unix::{ffi::OsStrExt, fs::PermissionsExt},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::SystemTime,
};

use parking_lot::Mutex;
use remuda_proto::{BlobId, CheckpointId};
use rustix::fs::FileType;
use tokio::sync::OwnedMutexGuard;

use crate::{
    Result,
    blobs::Blobs,
    blocking,
    checkpoint::{self, Tree},
    files::Files,
    sandbox::Sandbox,
};

/// A workspace's newest checkpoint. Subagents save at the same time as their parent, and the higher generation wins.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Head {
    pub generation: i64,
    pub checkpoint: CheckpointId,
}

/// The file that says which checkpoint a local copy held, and when. Without it the copy is written afresh.
const MARK: &str = "saved";
type Mark = (Option<String>, SystemTime);

/// Its directory holds `work`, which is checkpointed, and beside it `home`, `tmp`, `etc` and `blobs`.
pub struct Workspace {
    pub files: Files,
    pub blobs: Blobs,
    pub(crate) dir: PathBuf,
    pub(crate) sandbox: Arc<Sandbox>,
    /// The disk space of the whole directory, when it was last measured.
    pub(crate) disk_bytes: AtomicU64,
    saved: Mutex<(Tree, i64)>,
    lost: Mutex<Vec<PathBuf>>,
    _lock: OwnedMutexGuard<()>,
}

impl Workspace {
    pub(crate) fn open(
        dir: PathBuf,
        blobs: Blobs,
        sandbox: Arc<Sandbox>,
        head: Option<Head>,
        lock: OwnedMutexGuard<()>,
    ) -> Result<Self> {
        sandbox.furnish(&dir)?;
        let files = Files::at(&dir.join("work"), sandbox.owner)?;
        let (id, mark) = (head.map(|head| head.checkpoint), fs::read(dir.join(MARK)).unwrap_or_default());
        let checked = postcard::from_bytes(&mark).ok().filter(|(held, _): &Mark| *held == id.map(|id| id.to_string()));
        let tree = checkpoint::restore(&files, &blobs, id, checked.map_or(SystemTime::UNIX_EPOCH, |(_, time)| time))?;
        let lost = tree.omitted.iter().filter(|path| files.dir.symlink_metadata(path).is_err()).cloned().collect();
        let (disk_bytes, saved) =
            (AtomicU64::new(tree.bytes()), Mutex::new((tree, head.map_or(0, |head| head.generation))));
        Ok(Self { files, blobs, dir, sandbox, disk_bytes, saved, lost: Mutex::new(lost), _lock: lock })
    }

    /// Stores what has changed. `None` if the workspace has always been empty.
    pub async fn save(self: &Arc<Self>) -> Result<Option<Head>> {
        let this = self.clone();
        blocking(move || {
            let (tree, generation) = &mut *this.saved.lock();
            let before = tree.id();
            // A command may have locked its own directory, which must not pass for an empty one.
            fs::set_permissions(this.dir.join("work"), PermissionsExt::from_mode(0o755))?;
            checkpoint::save(&this.files, &this.blobs, tree, this.sandbox.limits.disk_bytes)?;
            if tree.id() != before {
                *generation += 1;
                this.disk_bytes.fetch_max(tree.bytes(), Ordering::Relaxed);
            }
            Ok(tree.id().map(|checkpoint| Head { generation: *generation, checkpoint }))
        })
        .await
    }

    /// What the checkpoint left out and this copy lacks. Each path is reported once.
    pub fn take_lost(&self) -> Vec<PathBuf> {
        std::mem::take(&mut self.lost.lock())
    }

    /// Writes a file, within the workspace's size.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let (limit, length) = (self.sandbox.limits.disk_bytes, bytes.len() as u64);
        if self.disk_bytes.fetch_add(length, Ordering::Relaxed) + length > limit && self.measure()?.0 + length > limit {
            return Err(io::Error::new(
                io::ErrorKind::StorageFull,
                format!("the workspace is full: at most {} MiB", limit >> 20),
            ));
        }
        self.files.write(path, bytes)
    }

    /// Adds an archive's entry by its Unix mode: a directory, a symlink to `bytes`, or a file.
    pub fn place(&self, path: &Path, mode: u32, bytes: &[u8]) -> io::Result<()> {
        match FileType::from_raw_mode(mode) {
            FileType::Directory => self.files.make_parents(&path.join("inside")),
            FileType::Symlink => self
                .files
                .make_parents(path)
                .and_then(|()| self.files.dir.symlink_contents(OsStr::from_bytes(bytes), path)),
            _ => {
                self.write(path, bytes)?;
                self.files.open(path)?.set_permissions(PermissionsExt::from_mode(if mode & 0o100 == 0 {
                    0o644
                } else {
                    0o755
                }))
            }
        }
    }

    /// The disk space in use, and whether some of it could not be seen.
    pub(crate) fn measure(&self) -> io::Result<(u64, bool)> {
        let measured = Files::at(&self.dir, None)?.disk_usage()?;
        let known = if measured.1 { self.disk_bytes.load(Ordering::Relaxed) } else { 0 };
        self.disk_bytes.store(measured.0.max(known), Ordering::Relaxed);
        Ok(measured)
    }

    /// Makes a blob readable at its path in the sandbox, and opens it.
    pub async fn fetch(&self, id: &BlobId) -> Result<File> {
        let path = self.dir.join("blobs").join(id.hex().ok_or(io::Error::from(io::ErrorKind::NotFound))?);
        let bytes = match File::open(&path) {
            Ok(file) => return Ok(file),
            Err(_) => self.blobs.read(id).await?,
        };
        blocking(move || {
            let draft = path.with_extension(uuid::Uuid::new_v4().to_string());
            fs::write(&draft, bytes)?;
            fs::set_permissions(&draft, PermissionsExt::from_mode(0o644))?;
            fs::rename(draft, &path)?;
            Ok(File::open(path)?)
        })
        .await
    }
}

impl Drop for Workspace {
    /// The directory's time says how long the copy has been out of use.
    fn drop(&mut self) {
        let (tree, _) = self.saved.get_mut();
        let mark = postcard::to_extend::<Mark, _>(&(tree.id().map(|id| id.to_string()), tree.checked), Vec::new());
        let _ = fs::write(self.dir.join(MARK), mark.unwrap_or_default());
        let _ = File::open(&self.dir).and_then(|dir| dir.set_modified(SystemTime::now()));
    }
}
