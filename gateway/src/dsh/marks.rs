//! `workspace/pinSession` and its kin: `session/pin` and `session/archive`, answered with all that have the mark.

use bytes::Bytes;
use remuda_proto::{
    Error, SessionRef,
    calls::{Archive, Pin},
    json,
};
use serde::Deserialize;
use serde_json::json;

use super::workspace;
use crate::{admission::Principal, calls::listing};

#[derive(Clone, Copy)]
pub enum Mark {
    Pinned(bool),
    Archived(bool),
}

pub const CALLS: [(&str, Mark); 4] = [
    ("workspace/pinSession", Mark::Pinned(true)),
    ("workspace/unpinSession", Mark::Pinned(false)),
    ("workspace/archiveSession", Mark::Archived(true)),
    ("workspace/unarchiveSession", Mark::Archived(false)),
];

#[derive(Deserialize)]
pub struct Args {
    request: Request,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    session_id: SessionRef,
}

pub async fn set(principal: Principal, rpc_id: String, mark: Mark, args: Args) -> Result<Bytes, Error> {
    let session_id = args.request.session_id;
    let (key, rows) = match mark {
        Mark::Pinned(pinned) => {
            listing::pin(principal.clone(), rpc_id, Pin { session_id, pinned }).await?;
            ("pinnedSessionIds", workspace::rows(&principal, false).await?)
        }
        Mark::Archived(archived) => {
            listing::archive(principal.clone(), rpc_id, Archive { session_id, archived }).await?;
            ("archivedSessionIds", workspace::rows(&principal, true).await?)
        }
    };
    let marked = rows.iter().filter(|row| row.origin.is_none() && (row.pinned || row.archived));
    Ok(json::encode(&json!({key: marked.map(|row| row.session_id).collect::<Vec<_>>()})))
}
