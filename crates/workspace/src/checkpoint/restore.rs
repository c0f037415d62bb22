//! Brings a directory in line with a checkpoint, whether it is empty or an older copy.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsString,
    fs::File,
    os::unix::fs::{FileExt, MetadataExt},
    path::Path,
    time::SystemTime,
};

use cap_std::fs::{Permissions, PermissionsExt};
use parking_lot::Mutex;
use rayon::prelude::*;
use remuda_proto::CheckpointId;
use rustix::fs::{Mode, Timespec, Timestamps};

use super::{
    Packs, Tree,
    manifest::{Chunk, Entry},
    pack_key,
    scan::{Kind, scan},
};
use crate::{Result, blobs::Blobs, files::Files};

/// More than there are cores, because they also wait for the blob store.
const THREADS: usize = 6;

/// Nothing else may use the directory meanwhile. Caches that are there stay, and so do the files that have not changed
/// since `checked`, when the directory last held this very checkpoint.
pub fn restore(files: &Files, blobs: &Blobs, id: Option<CheckpointId>, checked: SystemTime) -> Result<Tree> {
    let packs = Packs::new(blobs);
    let mut tree = Tree::load(&packs, id)?;
    tree.checked = checked;
    let present = clear_differences(files, &mut tree)?;

    let mut by_pack: HashMap<_, Vec<(&OsString, &Entry, &Chunk, u64)>> = HashMap::new();
    let mut in_pieces = Vec::new();
    for (name, entry) in tree.entries.iter().filter(|(path, _)| !present.contains(*path)) {
        let path = Path::new(name);
        // An omitted cache may be where the checkpoint has something else.
        if !present.is_empty() || matches!(entry, Entry::Directory { .. }) {
            files.remove(path)?;
        }
        match entry {
            Entry::Directory { .. } => files.make_directory(path)?,
            Entry::Symlink { target } => files.dir.symlink_contents(target, path)?,
            Entry::File { chunks, .. } => {
                in_pieces.extend((chunks.len() != 1).then_some((name, entry)));
                let mut offset = 0;
                for chunk in chunks {
                    by_pack.entry(chunk.pack).or_default().push((name, entry, chunk, offset));
                    offset += u64::from(chunk.length);
                }
            }
        }
    }

    let inodes = Mutex::new(Vec::new());
    let seal = |name: &OsString, entry: &Entry, file: File| -> Result<()> {
        let Entry::File { mode, modified: (seconds, nanos), .. } = *entry else { return Ok(()) };
        let time = Timespec { tv_sec: seconds, tv_nsec: nanos.into() };
        rustix::fs::fchmod(&file, Mode::from_raw_mode(mode)).map_err(std::io::Error::from)?;
        rustix::fs::futimens(&file, &Timestamps { last_access: time, last_modification: time })
            .map_err(std::io::Error::from)?;
        let inode = file.metadata()?.ino();
        inodes.lock().push((name.clone(), inode));
        Ok(())
    };
    let unpack = |(pack, pieces): (&uuid::Uuid, &Vec<(&OsString, &Entry, &Chunk, u64)>)| {
        let pack = packs.get(&pack_key(*pack))?;
        pieces.iter().try_for_each(|&(name, entry, chunk, offset)| {
            let file = files.create(Path::new(name), false)?;
            let bytes = chunk.cut_from(&pack)?;
            // Zeros in the middle of a file stay a hole.
            if offset + u64::from(chunk.length) == entry.size() || bytes.iter().any(|byte| *byte != 0) {
                file.write_all_at(bytes, offset)?;
            }
            if entry.chunks().len() == 1 { seal(name, entry, file) } else { Ok(()) }
        })
    };
    crate::threads(by_pack.len().clamp(1, THREADS))?.install(|| by_pack.par_iter().try_for_each(unpack))?;
    in_pieces.into_iter().try_for_each(|(name, entry)| seal(name, entry, files.create(Path::new(name), false)?))?;

    // Last, and from the inside out, since a directory may be read-only.
    for (path, entry) in tree.entries.iter().rev() {
        if let Entry::Directory { mode } = entry {
            files.dir.set_permissions(path, Permissions::from_mode(*mode))?;
        }
    }
    tree.inodes.extend(inodes.into_inner());
    tree.checked = SystemTime::now();
    Ok(tree)
}

/// Removes whatever differs from the tree, and returns the paths that are right already.
fn clear_differences(files: &Files, tree: &mut Tree) -> Result<HashSet<OsString>> {
    let mut present = HashSet::new();
    for seen in scan(files)?.seen {
        let (path, entry) = (Path::new(&seen.path), tree.entries.get(&seen.path));
        let parent_stays =
            path.parent().is_some_and(|parent| parent.as_os_str().is_empty() || present.contains(parent.as_os_str()));
        match (&seen.kind, entry) {
            _ if !parent_stays => continue,
            (Kind::Directory, Some(Entry::Directory { .. })) if seen.mode & 0o700 == 0o700 => {}
            (Kind::Directory, Some(Entry::Directory { .. })) => {
                files.dir.set_permissions(path, Permissions::from_mode(0o700))?
            }
            (_, Some(entry)) if seen.resembles(entry) && tree.is_as_checked(&seen) => {
                tree.inodes.insert(seen.path.clone(), seen.inode);
            }
            // What could not be saved is still better kept.
            (_, None) if tree.omitted.iter().any(|omitted| omitted == path) => continue,
            _ => {
                files.remove(path)?;
                continue;
            }
        }
        present.insert(seen.path);
    }
    Ok(present)
}
