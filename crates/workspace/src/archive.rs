//! The workspace as a gzipped tar.

use std::{
    io::{self, Read, Write},
    path::Path,
};

use tar::{EntryType, Header};

use crate::{
    Workspace,
    checkpoint::{Kind, scan},
};

impl Workspace {
    /// Holds what a checkpoint does, under `workspace/`. A symlink is stored as one and never followed.
    pub fn archive(&self, out: impl Write) -> io::Result<()> {
        let (all, limit) = (scan(&self.files)?.seen, self.sandbox.limits.disk_bytes);
        // Sparse files and hard links can be far larger than the disk space that they take.
        if all.iter().fold(0, |sum: u64, seen| sum.saturating_add(seen.size)) > limit {
            let reason = format!("the files add up to more than {} MiB", limit >> 20);
            return Err(io::Error::new(io::ErrorKind::StorageFull, reason));
        }
        let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(out, flate2::Compression::fast()));
        for seen in all {
            let (mut header, name) = (Header::new_gnu(), Path::new("workspace").join(&seen.path));
            header.set_mode(seen.mode);
            header.set_mtime(seen.modified.0.max(0).unsigned_abs());
            header.set_uid(0);
            header.set_gid(0);
            header.set_size(0);
            match &seen.kind {
                Kind::Directory => {
                    header.set_entry_type(EntryType::Directory);
                    tar.append_data(&mut header, name, io::empty())?;
                }
                Kind::Symlink(target) => {
                    header.set_entry_type(EntryType::Symlink);
                    tar.append_link(&mut header, name, target)?;
                }
                Kind::File => {
                    // A running command may remove or shorten it meanwhile.
                    let Ok(file) = self.files.open(Path::new(&seen.path)) else { continue };
                    header.set_size(seen.size);
                    tar.append_data(&mut header, name, file.chain(io::repeat(0)).take(seen.size))?;
                }
            }
        }
        tar.into_inner()?.finish()?.flush()
    }
}
