//! Saves what has changed.

use std::{
    collections::{BTreeMap, HashSet},
    io::{ErrorKind, Read},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use rayon::prelude::*;
use uuid::Uuid;

use super::{
    Packs, Tree,
    manifest::{Chunk, Entry},
    pack_key,
    scan::{Kind, Scan, Seen, scan},
};
use crate::{Result, blobs::Blobs, files::Files};

const CHUNK_BYTES: u64 = 1 << 20;
const PACK_BYTES: usize = 4 << 20;
/// File times come from a coarse clock. A file that changed this close to the last look is read again.
const CLOCK_SLACK: Duration = Duration::from_millis(20);
const FILES_PER_THREAD: usize = 2048;

/// What a path holds now.
enum Now {
    Holds(Entry),
    Gone,
    Unreadable,
}

struct Packer<'a> {
    packs: &'a Packs<'a>,
    id: Uuid,
    bytes: Vec<u8>,
}

impl Packer<'_> {
    /// Chunks that are the same as in `old` are not stored again.
    fn file(&mut self, files: &Files, seen: &Seen, old: &[Chunk]) -> Result<Now> {
        let mut file = match files.open(Path::new(&seen.path)) {
            // A file that grows meanwhile is read as far as it was.
            Ok(file) => file.take(seen.size),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Ok(Now::Unreadable),
            Err(error) if error.kind() == ErrorKind::NotFound || error.raw_os_error().is_none() => {
                return Ok(Now::Gone);
            }
            Err(error) => return Err(error.into()),
        };
        let mut chunks = Vec::new();
        while file.limit() > 0 {
            let offset = self.bytes.len();
            self.bytes.reserve(file.limit().min(CHUNK_BYTES) as usize);
            let length @ 1.. = file.by_ref().take(CHUNK_BYTES).read_to_end(&mut self.bytes)? else { break };
            let mut hash = [0; 16];
            hash.copy_from_slice(&blake3::hash(&self.bytes[offset..]).as_bytes()[..16]);
            // The chunk before it too, which is what keeps a sparse file small.
            let known =
                [old.get(chunks.len()), chunks.last()].into_iter().flatten().find(|known| known.hash == hash).copied();
            self.bytes.truncate(if known.is_some() { offset } else { offset + length });
            chunks.push(known.unwrap_or(Chunk { hash, pack: self.id, offset: offset as u32, length: length as u32 }));
            if self.bytes.len() >= PACK_BYTES {
                self.flush()?;
            }
        }
        Ok(Now::Holds(Entry::File { mode: seen.mode, modified: seen.modified, chunks }))
    }

    fn flush(&mut self) -> Result<()> {
        if !self.bytes.is_empty() {
            self.packs.put(&pack_key(std::mem::replace(&mut self.id, Uuid::now_v7())), &self.bytes)?;
            self.bytes.clear();
        }
        Ok(())
    }
}

impl Seen {
    /// Whether it has the entry's kind, mode, size and time.
    pub(super) fn resembles(&self, entry: &Entry) -> bool {
        match (&self.kind, entry) {
            (Kind::Directory, Entry::Directory { mode }) => self.mode == *mode,
            (Kind::Symlink(now), Entry::Symlink { target }) => now == target,
            (Kind::File, Entry::File { mode, modified, .. }) => {
                (self.mode, self.modified, self.size) == (*mode, *modified, entry.size())
            }
            _ => false,
        }
    }
}

impl Tree {
    /// Whether its content cannot have changed since the last look.
    pub(super) fn is_as_checked(&self, seen: &Seen) -> bool {
        let time = self.checked.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().saturating_sub(CLOCK_SLACK);
        seen.kind != Kind::File || seen.changed < (time.as_secs() as i64, time.subsec_nanos())
    }
}

/// Leaves `tree` as it was if it fails, and stores nothing if nothing changed.
pub fn save(files: &Files, blobs: &Blobs, tree: &mut Tree, most_bytes: u64) -> Result<()> {
    let (began, packs) = (SystemTime::now(), Packs::new(blobs));
    let Scan { seen, mut omitted, unreadable } = scan(files)?;

    // Both sides are in order, so one pass finds what is gone and what is suspect.
    let (mut changes, mut suspects, mut held) = (BTreeMap::new(), Vec::new(), tree.entries.iter().peekable());
    for now in &seen {
        while let Some((path, _)) = held.next_if(|(path, _)| **path < now.path) {
            changes.insert(path.clone(), None);
        }
        let old = held.next_if(|(path, _)| **path == now.path).map(|(_, entry)| entry);
        let same_file = || tree.is_as_checked(now) && tree.inodes.get(&now.path) == Some(&now.inode);
        if !(old.is_some_and(|old| now.resembles(old)) && (now.kind != Kind::File || same_file())) {
            suspects.push((now, old));
        }
    }
    changes.extend(held.map(|(path, _)| (path.clone(), None)));
    // What cannot be read is not gone, so it stays as it was last saved.
    let unreadable: HashSet<_> = unreadable.iter().map(PathBuf::as_path).collect();
    changes.retain(|path, _| !Path::new(path).ancestors().any(|above| unreadable.contains(above)));

    // Sparse files and hard links can be far larger than the disk space that the sandbox limits.
    let mut budget = most_bytes;
    let affordable = |(now, _): &(&Seen, _)| budget.checked_sub(now.size).map(|left| budget = left).is_some();
    let (suspects, excess): (Vec<_>, Vec<_>) = suspects.into_iter().partition(affordable);
    let pack_batch = |batch: &[(&Seen, Option<&Entry>)]| {
        let mut packer = Packer { packs: &packs, id: Uuid::now_v7(), bytes: Vec::new() };
        let look = |(now, old): &(&Seen, Option<&Entry>)| match &now.kind {
            Kind::Directory => Ok(Now::Holds(Entry::Directory { mode: now.mode })),
            Kind::Symlink(target) => Ok(Now::Holds(Entry::Symlink { target: target.clone() })),
            Kind::File => packer.file(files, now, old.map_or(&[], Entry::chunks)),
        };
        let found = batch.iter().map(look).collect::<Result<Vec<_>>>()?;
        packer.flush().map(|()| found)
    };
    let found = match suspects.len().div_ceil(FILES_PER_THREAD) {
        0 | 1 => vec![pack_batch(&suspects)?],
        _ => crate::threads(crate::cores())?
            .install(|| suspects.par_chunks(FILES_PER_THREAD).map(pack_batch).collect::<Result<_>>())?,
    };

    let found = found.into_iter().flatten().chain(std::iter::repeat_with(|| Now::Unreadable));
    let mut inodes = Vec::new();
    for ((now, old), found) in suspects.iter().chain(&excess).zip(found) {
        let new = match found {
            Now::Holds(entry) => Some(entry),
            Now::Gone => None,
            Now::Unreadable => {
                omitted.push(PathBuf::from(&now.path));
                continue;
            }
        };
        inodes.extend(new.is_some().then(|| (now.path.clone(), now.inode)));
        if new.as_ref() != *old {
            changes.insert(now.path.clone(), new);
        }
    }
    let gone: Vec<_> = changes.iter().filter(|(_, entry)| entry.is_none()).map(|(path, _)| path.clone()).collect();
    if !changes.is_empty() || omitted != tree.omitted {
        tree.extend(&packs, changes, omitted)?;
    }
    for path in gone {
        tree.inodes.remove(&path);
    }
    tree.inodes.extend(inodes);
    tree.checked = began;
    Ok(())
}
