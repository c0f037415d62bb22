//! Where things lie in dsh's ZIP.

use remuda_proto::{
    BlobId,
    events::{Body, Event, ToolResult},
    message::{Attachment, Block},
};

pub const LOG: &str = "session.v4.jsonl";
/// Remuda's addition, for the working directory's files.
pub const WORKSPACE: &str = "workspace/";

/// A name as one part of a path, whatever it held.
pub fn segment(name: &str) -> String {
    let name: String = name.chars().map(|c| if c.is_control() || "/\\".contains(c) { '_' } else { c }).collect();
    if name.trim_matches('.').is_empty() {
        "unnamed".to_owned()
    } else {
        name[..name.floor_char_boundary(240)].to_owned()
    }
}

pub fn subagent_log(id: &str) -> String {
    format!("subagents/{}/{LOG}", segment(id))
}

/// Each blob that an event names, with its place in the ZIP.
pub fn blobs(event: &Event) -> Vec<(BlobId, String)> {
    let file = |id: &BlobId, name: &str| {
        id.hex().map(|hex| (id.clone(), format!("files/{}/{hex}/{}", &hex[..2], segment(name))))
    };
    let attached = |block: &Block| match block {
        Block::Image { attachment: Attachment { attachment_id: id, media_type, .. } } => {
            let kind = media_type.as_deref().and_then(|kind| kind.strip_prefix("image/")).unwrap_or("bin");
            id.hex().map(|_| (id.clone(), format!("media/{}.{}", id.0, segment(&kind.replace("jpeg", "jpg")))))
        }
        Block::File { attachment } => file(&attachment.attachment_id, attachment.name.as_deref().unwrap_or_default()),
        _ => None,
    };
    let (queued, output) = match &event.body {
        Body::InboxSpliced(splice) => (&splice.inserted[..], None),
        Body::JobSettled(settled) => (&[][..], settled.output.clone()),
        Body::ToolResult(result) => (&[][..], result.meta.as_ref().and_then(ToolResult::whole)),
        _ => (&[][..], None),
    };
    let blocks = event.body.message().into_iter().chain(queued).flat_map(|message| &message.content);
    blocks.filter_map(attached).chain(output.and_then(|id| file(&id, "output.txt"))).collect()
}

/// The blob that an entry of this name should hold.
pub fn blob_at(name: &str) -> Option<BlobId> {
    let hex = match name.split('/').collect::<Vec<_>>()[..] {
        // Windows cannot keep the colon in a name.
        ["media", file] => file.get("sha256:".len()..)?.split('.').next()?,
        ["files", _, hex, _] => hex,
        _ => return None,
    };
    Some(BlobId::from_hex(hex)).filter(|id| id.hex().is_some())
}

/// The format that a log's file name gives.
pub fn format_of(path: &str) -> Option<u32> {
    let name = path.rsplit('/').next()?.to_lowercase();
    let stem = name.trim_end_matches(".zstd").strip_suffix(".jsonl")?.strip_prefix("session")?;
    if stem.is_empty() { Some(0) } else { stem.strip_prefix(".v")?.parse().ok() }
}
