//! What is on disk, less the caches that can be rebuilt.

use std::{
    ffi::{OsStr, OsString},
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;
use rustix::fs::{AtFlags, FileType, statat};

use crate::files::{Files, Listing};

const CACHE_NAMES: [&str; 3] = ["node_modules", "__pycache__", ".gradle"];
/// All that a Python environment holds. One that was made among other files is saved with them.
const ENVIRONMENT: [&str; 9] = ["pyvenv.cfg", "bin", "include", "lib", "lib64", "share", "etc", "man", ".gitignore"];
const INDEX_BYTES: usize = 256 << 20;

#[derive(PartialEq)]
pub enum Kind {
    Directory,
    File,
    Symlink(OsString),
}

pub struct Seen {
    pub path: OsString,
    pub kind: Kind,
    pub mode: u32,
    pub size: u64,
    pub inode: u64,
    pub modified: (i64, u32),
    /// Unlike `modified`, no program can set it back.
    pub changed: (i64, u32),
}

#[derive(Default)]
pub struct Scan {
    /// In byte order of their paths.
    pub seen: Vec<Seen>,
    pub omitted: Vec<PathBuf>,
    /// The omitted directories that are no caches.
    pub unreadable: Vec<PathBuf>,
}

/// The git repository that a directory is in.
struct Repository {
    root: PathBuf,
    index: OnceLock<Vec<u8>>,
}

impl Repository {
    /// Searches the index's bytes for the path, because git itself may not run outside the sandbox. When in doubt it
    /// says yes, and the directory is saved.
    fn tracks(&self, files: &Files, directory: &Path) -> bool {
        let index =
            self.index.get_or_init(|| files.read(&self.root.join(".git/index"), INDEX_BYTES).unwrap_or_default());
        let prefix = directory.strip_prefix(&self.root).unwrap_or(directory).join("");
        // Version 4 abbreviates paths.
        index.get(7) == Some(&4) || memchr::memmem::find(index, prefix.as_os_str().as_bytes()).is_some()
    }
}

fn is_cache(files: &Files, listing: &Listing, repository: Option<&Repository>) -> bool {
    let named = listing.path.file_name().is_some_and(|name| CACHE_NAMES.iter().any(|cache| name == *cache));
    let environment = listing.has("pyvenv.cfg")
        && listing.entries.iter().all(|(name, _)| ENVIRONMENT.iter().any(|part| name == part));
    let marked = listing.path.file_name().is_some() && (environment || listing.has("CACHEDIR.TAG"));
    let in_git = || listing.path.iter().any(|part| part == ".git");
    (named || marked) && !in_git() && !repository.is_some_and(|repository| repository.tracks(files, &listing.path))
}

fn look(listing: &Listing, name: &OsStr, path: PathBuf) -> io::Result<Option<Seen>> {
    let stat = statat(&listing.dir, name, AtFlags::SYMLINK_NOFOLLOW)?;
    let kind = match FileType::from_raw_mode(stat.st_mode) {
        FileType::Directory => Kind::Directory,
        FileType::RegularFile => Kind::File,
        FileType::Symlink => Kind::Symlink(listing.dir.read_link_contents(name)?.into()),
        _ => return Ok(None),
    };
    let (modified, changed) = ((stat.st_mtime, stat.st_mtime_nsec as u32), (stat.st_ctime, stat.st_ctime_nsec as u32));
    let (mode, size, inode) = (stat.st_mode & 0o777, stat.st_size as u64, stat.st_ino);
    Ok(Some(Seen { path: path.into(), kind, mode, size, inode, modified, changed }))
}

pub fn scan(files: &Files) -> io::Result<Scan> {
    let found = Mutex::new(Scan::default());
    let unreadable = files.walk(Path::new(""), None::<Arc<Repository>>, |listing, outer| {
        if is_cache(files, listing, outer.as_deref()) {
            found.lock().omitted.push(listing.path.clone());
            return Vec::new();
        }
        let own =
            listing.has(".git").then(|| Arc::new(Repository { root: listing.path.clone(), index: OnceLock::new() }));
        let (repository, mut seen) = (own.or(outer), Vec::with_capacity(listing.entries.len()));
        for (name, _) in &listing.entries {
            let path = listing.path.join(name);
            let fits = path.as_os_str().len() < remuda_proto::limits::NAME_BYTES;
            match fits.then(|| look(listing, name, path)) {
                Some(Ok(entry)) => seen.extend(entry),
                Some(Err(error)) if error.kind() == io::ErrorKind::NotFound => {}
                _ => found.lock().omitted.push(listing.path.join(name)),
            }
        }
        let directories = seen.iter().filter(|seen| seen.kind == Kind::Directory);
        let next = directories.map(|seen| (PathBuf::from(&seen.path), repository.clone())).collect();
        found.lock().seen.append(&mut seen);
        next
    })?;
    let Scan { mut seen, mut omitted, .. } = found.into_inner();
    omitted.extend(unreadable.iter().cloned());
    omitted.sort_unstable();
    // An omitted directory is not even an empty one, which tools would take for a cache that is there.
    seen.retain(|seen| {
        seen.kind != Kind::Directory || omitted.binary_search_by(|path| path.as_path().cmp(seen.path.as_ref())).is_err()
    });
    seen.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(Scan { seen, omitted, unreadable })
}
