//! Walking a tree in parallel, through the confined directory. Symlinks are not followed.

use std::{
    ffi::OsString,
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, AtomicUsize, Ordering},
    },
};

use cap_std::fs::{Dir, FileType, OpenOptions};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::Mutex;
use rayon::prelude::*;
use tokio_util::sync::CancellationToken;

use super::{Files, open_in, or_here};

/// For all the `.gitignore` files of one search.
const GITIGNORE_BYTES: usize = 4 << 20;

pub(crate) struct Listing {
    pub path: PathBuf,
    pub dir: Dir,
    pub entries: Vec<(OsString, FileType)>,
}

impl Listing {
    pub fn has(&self, name: &str) -> bool {
        self.entries.iter().any(|(own, _)| own == name)
    }
}

/// The `.gitignore` files of a directory and its parents.
#[derive(Clone, Default)]
pub(crate) struct Ignores(Option<Arc<(Gitignore, Ignores)>>);

impl Ignores {
    pub fn with(&self, directory: &Path, text: &[u8]) -> Self {
        let mut rules = GitignoreBuilder::new(directory);
        for line in String::from_utf8_lossy(text).trim_start_matches('\u{feff}').lines() {
            // Git skips a pattern that it cannot read.
            let _ = rules.add_line(None, line);
        }
        rules.build().map_or_else(|_| self.clone(), |rules| Self(Some(Arc::new((rules, self.clone())))))
    }

    pub fn hide(&self, path: &Path, is_directory: bool) -> bool {
        let mut verdicts = std::iter::successors(self.0.as_deref(), |(_, outer)| outer.0.as_deref())
            .map(|(rules, _)| rules.matched(path, is_directory));
        path.ends_with(".git") || verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

/// A regular file that a search came upon.
pub struct Found<'a> {
    pub path: &'a Path,
    dir: &'a Dir,
}

impl Found<'_> {
    pub fn open(&self) -> io::Result<File> {
        open_in(self.dir, Path::new(self.path.file_name().unwrap_or_default()), OpenOptions::new().read(true))
    }
}

struct Walk<'a, F> {
    root: &'a Dir,
    visit: F,
    unreadable: Mutex<Vec<PathBuf>>,
}

impl<F> Walk<'_, F> {
    fn enter<'s, S: Send + 's>(&'s self, scope: &rayon::Scope<'s>, path: PathBuf, state: S)
    where
        F: Fn(&Listing, S) -> Vec<(PathBuf, S)> + Sync,
    {
        let read = self.root.open_dir(or_here(&path)).and_then(|dir| {
            let entries =
                dir.entries()?.map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))));
            Ok((entries.collect::<io::Result<_>>()?, dir))
        });
        match read {
            Ok((entries, dir)) => {
                for (path, state) in (self.visit)(&Listing { path, dir, entries }, state) {
                    scope.spawn(move |scope| self.enter(scope, path, state));
                }
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(_) => self.unreadable.lock().push(path),
        }
    }
}

impl Files {
    /// `visit` returns the directories to enter next. Returns those that could not be read.
    pub(crate) fn walk<S: Send>(
        &self,
        start: &Path,
        state: S,
        visit: impl Fn(&Listing, S) -> Vec<(PathBuf, S)> + Sync,
    ) -> io::Result<Vec<PathBuf>> {
        let walk = Walk { root: &self.dir, visit, unreadable: Mutex::default() };
        crate::threads(crate::cores())?.scope(|scope| walk.enter(scope, start.to_owned(), state));
        Ok(walk.unreadable.into_inner())
    }

    /// Calls `each` for every file under `start` that git does not ignore, with a `worker` that is reused.
    pub fn search<W>(
        &self,
        start: &Path,
        stop: &CancellationToken,
        worker: impl Fn() -> W + Sync,
        each: impl Fn(&mut W, Found) + Sync,
    ) -> io::Result<()> {
        self.dir.open_dir(or_here(start))?;
        let spent = AtomicUsize::new(0);
        let below = |outer: Ignores, directory: &Path| {
            let room = GITIGNORE_BYTES.saturating_sub(spent.load(Ordering::Relaxed));
            let Ok(text) = self.read(&directory.join(".gitignore"), room) else { return outer };
            spent.fetch_add(text.len(), Ordering::Relaxed);
            outer.with(directory, &text)
        };
        let parents: Vec<_> = start.ancestors().skip(1).collect();
        let visit = |listing: &Listing, outer: Ignores| {
            let ignores = if listing.has(".gitignore") { below(outer, &listing.path) } else { outer };
            let shown = listing.entries.iter().map(|(name, kind)| (listing.path.join(name), kind));
            let shown =
                shown.filter(|(path, kind)| (kind.is_dir() || kind.is_file()) && !ignores.hide(path, kind.is_dir()));
            let (directories, files): (Vec<_>, Vec<_>) =
                shown.take_while(|_| !stop.is_cancelled()).partition(|(_, kind)| kind.is_dir());
            files
                .par_iter()
                .with_min_len(256)
                .for_each_init(&worker, |worker, (path, _)| each(worker, Found { path, dir: &listing.dir }));
            directories.into_iter().map(|(path, _)| (path, ignores.clone())).collect()
        };
        self.walk(start, parents.into_iter().rev().fold(Ignores::default(), below), visit).map(drop)
    }

    /// The first `most` paths, in order, that `wanted` accepts, and how many there are in all.
    pub fn find(
        &self,
        start: &Path,
        stop: &CancellationToken,
        most: usize,
        wanted: impl Fn(&Path) -> bool + Sync,
    ) -> io::Result<(Vec<String>, u64)> {
        let found = Mutex::new((std::collections::BTreeSet::new(), 0));
        self.search(
            start,
            stop,
            || (),
            |(), file| {
                if wanted(file.path) {
                    let (first, total) = &mut *found.lock();
                    first.insert(file.path.to_string_lossy().into_owned());
                    *total += 1;
                    if first.len() > most {
                        first.pop_last();
                    }
                }
            },
        )?;
        let (first, total) = found.into_inner();
        Ok((first.into_iter().collect(), total))
    }

    /// The disk space that the tree takes, and whether some of it could not be seen.
    pub(crate) fn disk_usage(&self) -> io::Result<(u64, bool)> {
        let total = AtomicU64::new(0);
        let unreadable = self.walk(Path::new(""), (), |listing, ()| {
            let stat = |name| rustix::fs::statat(&listing.dir, name, rustix::fs::AtFlags::SYMLINK_NOFOLLOW).ok();
            // Even an empty file costs an inode.
            let bytes = listing
                .entries
                .iter()
                .filter_map(|(name, _)| stat(name))
                .map(|stat| (stat.st_blocks as u64 * 512).max(4096));
            total.fetch_add(bytes.sum(), Ordering::Relaxed);
            listing
                .entries
                .iter()
                .filter(|(_, kind)| kind.is_dir())
                .map(|(name, _)| (listing.path.join(name), ()))
                .collect()
        })?;
        Ok((total.into_inner(), !unreadable.is_empty()))
    }
}
