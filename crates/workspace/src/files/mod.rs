//! A directory that cannot be left, by `..` or by a symlink, whatever a command does to it meanwhile.

mod remove;
mod walk;

use std::{
    fs::File,
    io::{self, ErrorKind},
    os::unix::fs::FileExt,
    path::{Component, Path, PathBuf},
};

use cap_std::fs::{Dir, MetadataExt, OpenOptions, OpenOptionsExt};
use remuda_proto::{
    calls::{Directory, DirectoryEntry, EntryKind},
    limits,
};
use rustix::fs::OFlags;
pub use walk::Found;
pub(crate) use walk::{Ignores, Listing};

/// The user that commands run as, if it is not this process's own.
pub type Owner = Option<(u32, u32)>;

pub struct Files {
    pub(crate) dir: Dir,
    owner: Owner,
}

fn outside() -> io::Error {
    io::Error::new(ErrorKind::PermissionDenied, "the path is outside the workspace")
}

/// A path as the sandbox would name it, relative to the workspace.
pub fn relative(path: &str) -> io::Result<PathBuf> {
    if path.len() > limits::NAME_BYTES || path.contains('\0') {
        return Err(io::Error::new(ErrorKind::InvalidInput, "the path is too long, or holds a NUL"));
    }
    let mut clean = PathBuf::new();
    for component in Path::new(crate::ROOT).join(path).components() {
        match component {
            Component::ParentDir => drop(clean.pop()),
            other => clean.push(other),
        }
    }
    clean.strip_prefix(crate::ROOT).map(Path::to_owned).map_err(|_| outside())
}

fn or_here(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

/// Opening must not wait, or a named pipe would hold a thread for ever.
pub(crate) fn open_in(dir: &Dir, path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let file = dir.open_with(or_here(path), options.custom_flags(OFlags::NONBLOCK.bits() as i32));
    let escapes = |error: &io::Error| error.kind() == ErrorKind::PermissionDenied && error.raw_os_error().is_none();
    Ok(file.map_err(|error| if escapes(&error) { outside() } else { error })?.into_std())
}

fn regular(file: File) -> io::Result<File> {
    match file.metadata()?.file_type() {
        kind if kind.is_file() => Ok(file),
        kind if kind.is_dir() => Err(io::Error::new(ErrorKind::IsADirectory, "it is a directory")),
        _ => Err(io::Error::other("it is not a regular file")),
    }
}

impl Files {
    pub(crate) fn at(path: &Path, owner: Owner) -> io::Result<Self> {
        Ok(Self { dir: Dir::open_ambient_dir(path, cap_std::ambient_authority())?, owner })
    }

    pub fn open(&self, path: &Path) -> io::Result<File> {
        regular(open_in(&self.dir, path, OpenOptions::new().read(true))?)
    }

    /// At most `most` bytes from the start of a file.
    pub fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        io::Read::read_to_end(&mut io::Read::take(self.open(path)?, most as u64), &mut bytes).map(|_| bytes)
    }

    pub fn is_directory(&self, path: &Path) -> bool {
        self.dir.is_dir(or_here(path))
    }

    /// Writes in place, so that the file keeps its mode and its links. Missing directories are made.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.make_parents(path)?;
        let file = regular(self.create(path, false)?)?;
        file.write_all_at(bytes, 0)?;
        file.set_len(bytes.len() as u64)
    }

    pub(crate) fn make_parents(&self, path: &Path) -> io::Result<()> {
        let missing: Vec<_> = path.ancestors().skip(1).take_while(|parent| !self.dir.exists(or_here(parent))).collect();
        missing.into_iter().rev().try_for_each(|parent| self.make_directory(parent))
    }

    pub(crate) fn create(&self, path: &Path, new: bool) -> io::Result<File> {
        let file = open_in(&self.dir, path, OpenOptions::new().write(true).create(true).create_new(new))?;
        self.owner.map_or(Ok(()), |(uid, gid)| std::os::unix::fs::fchown(&file, Some(uid), Some(gid))).map(|()| file)
    }

    pub(crate) fn make_directory(&self, path: &Path) -> io::Result<()> {
        self.dir.create_dir(path)?;
        let Some((uid, gid)) = self.owner else { return Ok(()) };
        std::os::unix::fs::fchown(open_in(&self.dir, path, OpenOptions::new().read(true))?, Some(uid), Some(gid))
    }

    pub fn list(&self, path: &Path) -> io::Result<Directory> {
        let mut entries = Vec::new();
        for entry in self.dir.read_dir(or_here(path))?.take(limits::DIRECTORY_ENTRIES + 1) {
            let entry = entry?;
            // It may be gone already.
            let Ok(meta) = entry.metadata() else { continue };
            let kinds = [
                (meta.is_dir(), EntryKind::Directory),
                (meta.is_file(), EntryKind::File),
                (meta.is_symlink(), EntryKind::Symlink),
            ];
            entries.push(DirectoryEntry {
                name: entry.file_name().to_string_lossy().into_owned(),
                kind: kinds.into_iter().find_map(|(is, kind)| is.then_some(kind)).unwrap_or(EntryKind::Other),
                bytes: meta.len(),
                modified_at: meta.mtime().saturating_mul(1000),
            });
        }
        entries.sort_unstable_by(|a, b| {
            (a.kind != EntryKind::Directory, &a.name).cmp(&(b.kind != EntryKind::Directory, &b.name))
        });
        let truncated = entries.len() > limits::DIRECTORY_ENTRIES;
        entries.truncate(limits::DIRECTORY_ENTRIES);
        Ok(Directory { entries, truncated })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_inside_the_workspace() {
        for (path, inside) in
            [("a/./b/", "a/b"), ("/workspace/a", "a"), ("a/../b", "b"), ("../workspace/c", "c"), ("", "")]
        {
            assert_eq!(relative(path).unwrap(), Path::new(inside));
        }
        for path in ["..", "a/../../b", "/etc/passwd", "/workspace-2/a", "a\0b"] {
            assert!(relative(path).is_err(), "{path}");
        }
    }
}
