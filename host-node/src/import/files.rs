//! The working directory's files, if the upload has them.

use std::fs::File;

use remuda_archive::Upload;
use remuda_proto::{Error, SessionId, json};
use remuda_workspace::{Head, files::relative};

use super::Import;
use crate::{service::stored, wait};

pub struct Brought {
    pub head: Head,
    /// What the session's patch is made against.
    pub commit: Option<String>,
}

impl Import {
    pub(super) fn bring_files(&self, upload: &mut Upload<File>, root: SessionId) -> Result<Option<Brought>, Error> {
        if upload.files.is_empty() {
            return Ok(None);
        }
        let workspace = wait(self.node.workspaces.open(root, None)).map_err(stored)?;
        for item in std::mem::take(&mut upload.files) {
            let bytes = upload.bytes(&item)?;
            let placed = relative(&item.name).and_then(|path| workspace.place(&path, item.mode, &bytes));
            placed.map_err(|error| Error::invalid(format!("the file {:?}: {error}", json::prefix(&item.name, 200))))?;
        }
        let commit = wait(workspace.snapshot());
        Ok(wait(workspace.save()).map_err(stored)?.map(|head| Brought { head, commit }))
    }
}
