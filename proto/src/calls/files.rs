//! Calls about a session's files and attachments. Paths start at the workspace.

use macro_rules_attribute::apply;

use crate::{BlobId, Millis, SessionRef, message::Attachment, wire, wire_enum};

#[apply(wire!)]
pub struct ListFiles {
    pub session_id: SessionRef,
    pub path: Option<String>,
}

/// Directories first, then by name.
#[apply(wire!)]
pub struct Directory {
    pub entries: Vec<DirectoryEntry>,
    pub truncated: bool,
}

#[apply(wire!)]
pub struct DirectoryEntry {
    pub name: String,
    pub kind: EntryKind,
    pub bytes: u64,
    pub modified_at: Millis,
}

#[apply(wire_enum!)]
#[derive(Copy, Eq, PartialOrd, Ord)]
pub enum EntryKind {
    Directory,
    File,
    Symlink,
    Other,
}

/// Finds files whose path holds `query`, in any letter case. What git ignores is left out.
#[apply(wire!)]
pub struct FindFiles {
    pub session_id: SessionRef,
    pub query: String,
}

#[apply(wire!)]
pub struct Paths {
    pub paths: Vec<String>,
    pub truncated: bool,
}

#[apply(wire!)]
pub struct ReadFile {
    pub session_id: SessionRef,
    pub path: String,
}

#[apply(wire!)]
pub struct FileText {
    /// Absent if the file is not text.
    pub text: Option<String>,
    pub bytes: u64,
    pub truncated: bool,
}

#[apply(wire!)]
pub struct GetDiff {
    pub session_id: SessionRef,
    pub turn: u32,
}

/// What a finished turn changed, without `.git` and what git ignores.
#[apply(wire!)]
pub struct TurnDiff {
    pub files: Vec<FileDiff>,
    /// More files changed than are listed.
    pub truncated: bool,
}

#[apply(wire!)]
pub struct FileDiff {
    pub path: String,
    pub status: FileStatus,
    pub added: usize,
    pub deleted: usize,
    /// The hunks of a unified diff. Absent for a file that is not text, or too large.
    pub patch: Option<String>,
}

#[apply(wire_enum!)]
#[derive(Copy)]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
}

#[apply(wire!)]
pub struct GetAttachment {
    pub session_id: SessionRef,
    pub attachment_id: BlobId,
}

#[apply(wire!)]
pub struct AttachmentData {
    pub attachment: Attachment,
    /// In base64.
    pub data: String,
}

/// `POST /api/session/uploadFileBinary` answers `{ok: true, value}` with this.
#[apply(wire!)]
pub struct Receipt {
    pub receipt_id: String,
    pub file: Attachment,
}
