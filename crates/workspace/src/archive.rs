//! The workspace as a gzipped tar.

use std::{
    io::{self, Read, Write},
    path::Path,
};

use tar::{EntryType, Header};

use crate::{
    checkpoint::{Kind, scan},
    files::Files,
};

impl Files {
    /// Holds what a checkpoint does, under `workspace/`. A symlink is stored as one and never followed.
    pub fn archive(&self, out: impl Write) -> io::Result<()> {
        let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(out, flate2::Compression::fast()));
        for seen in scan(self)?.seen {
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
                    let Ok(file) = self.open(Path::new(&seen.path)) else { continue };
                    header.set_size(seen.size);
                    tar.append_data(&mut header, name, file.chain(io::repeat(0)).take(seen.size))?;
                }
            }
        }
        tar.into_inner()?.finish()?.flush()
    }
}
