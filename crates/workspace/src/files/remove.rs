//! Removing a tree that a stranger's program made.

use std::{
    io::{self, ErrorKind},
    path::Path,
};

use cap_std::fs::{Permissions, PermissionsExt};

use super::Files;

impl Files {
    /// Each directory is moved to the top before it is emptied, so no depth exhausts the stack or the descriptors,
    /// and it is made writable first.
    pub(crate) fn remove(&self, path: &Path) -> io::Result<()> {
        let top = match self.dir.symlink_metadata(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(()),
            Ok(meta) if !meta.is_dir() => return self.dir.remove_file(path),
            found => found
                .and_then(|_| self.dir.set_permissions(path, Permissions::from_mode(0o700)))
                .and(self.dir.open_dir(path))?,
        };
        let mut pending = vec![".".to_owned()];
        while let Some(name) = pending.pop() {
            let dir = top.open_dir(&name)?;
            for entry in dir.entries()?.collect::<io::Result<Vec<_>>>()? {
                if entry.file_type()?.is_dir() {
                    let moved = uuid::Uuid::new_v4().to_string();
                    dir.set_permissions(entry.file_name(), Permissions::from_mode(0o700))?;
                    dir.rename(entry.file_name(), &top, &moved)?;
                    pending.push(moved);
                } else {
                    entry.remove_file()?;
                }
            }
            if name != "." {
                top.remove_dir(name)?;
            }
        }
        self.dir.remove_dir(path)
    }
}
