//! Takes an import's body onto the node's disk, since a ZIP is read from its end.

use std::sync::Arc;

use bytes::Bytes;
use remuda_proto::{Error, grpc::CallRequest, json};
use tokio::io::AsyncWriteExt;
use tokio_util::sync::CancellationToken;
use tonic::Streaming;

use super::{call::Dispatch, files::failed};
use crate::{import::Import, node::Node};

pub async fn import(node: Arc<Node>, mut messages: Streaming<CallRequest>) -> Result<Bytes, Error> {
    let mut next = async || messages.message().await.ok().flatten().ok_or_else(Error::unavailable);
    let (Dispatch { node, member, caller, .. }, no_room) =
        (Dispatch::new(node, next().await?), |error| failed(format!("the upload cannot be kept: {error}")));
    let mut file = tokio::fs::File::from_std(node.workspaces.scratch().map_err(no_room)?);
    while let Some(piece) = Some(next().await?).filter(|message| message.method.is_empty()) {
        file.write_all(&piece.body).await.map_err(no_room)?;
    }
    file.flush().await.map_err(no_room)?;
    let (place, file, abandoned) = (node.transfers.take(member).await, file.into_std().await, CancellationToken::new());
    let (_waiting, import) =
        (abandoned.clone().drop_guard(), Import { node, holder: member, importer: caller.author, abandoned });
    let imported = tokio::task::spawn_blocking(move || (import.run(file), place).0).await;
    Ok(json::encode(&imported.map_err(|_| Error::internal())??))
}
