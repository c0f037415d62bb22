//! The routes whose bodies are files.

use std::{collections::HashMap, sync::Arc};

use axum::{
    body::Body,
    extract::FromRequestParts,
    http::{StatusCode, request::Parts},
    response::Response,
};
use remuda_proto::{
    BlobId, Error, SessionRef,
    calls::{
        AuditAction, SessionRole,
        internal::{Download, PutAttachment, PutFile},
    },
    catalog::Call,
    limits,
};

use crate::{
    Gateway,
    access::Access,
    admission::Principal,
    calls::{self, DEADLINE, SLOW_DEADLINE, within},
    http::{self, Refusal},
};

/// A request about the session that its query names.
pub struct Transfer {
    access: Access,
    query: HashMap<String, String>,
}

impl FromRequestParts<Arc<Gateway>> for Transfer {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, gateway: &Arc<Gateway>) -> Result<Self, Refusal> {
        let principal = Principal::from_request_parts(parts, gateway).await?;
        let mut query = http::query(&parts.uri)?;
        let session = SessionRef(take(&mut query, "sessionId")?);
        let role = if parts.method.is_safe() { SessionRole::Viewer } else { SessionRole::Prompter };
        Ok(Self { access: within(DEADLINE, principal.reach(&session, role)).await?, query })
    }
}

fn take(query: &mut HashMap<String, String>, name: &str) -> Result<String, Error> {
    query.remove(name).ok_or_else(|| Error::invalid(format!("the query has no {name}")))
}

impl Transfer {
    async fn upload(&self, args: &impl Call, body: Body) -> Result<Response, Refusal> {
        let Principal { gateway, identity } = self.access.principal();
        let _place = within(SLOW_DEADLINE, async { Ok(gateway.limits.uploads.take(identity.member).await) }).await?;
        let body = calls::read(body, limits::UPLOAD_BYTES).await?;
        Ok(http::json(StatusCode::OK, within(SLOW_DEADLINE, self.access.upload("", args, body)).await?))
    }

    /// Always as a download of plain bytes, so that a workspace's HTML never runs as our page.
    async fn download(&self, what: Download, name: &str) -> Result<Response, Refusal> {
        let pieces = within(SLOW_DEADLINE, self.access.download(&what)).await?;
        let cache = if matches!(what, Download::Blob(_)) { "private, max-age=3600" } else { "no-store" };
        Ok(http::download(name, "application/octet-stream", cache, pieces))
    }

    /// A download of a session's work as a whole, which the audit log records.
    async fn export(&self, what: Download, name: &str) -> Result<Response, Refusal> {
        let (response, principal) = (self.download(what, name).await?, self.access.principal());
        let deed = principal.actor_once().did(AuditAction::Export, self.access.target().session, name);
        Ok(principal.gateway.store.note(&deed).await.map(|()| response)?)
    }
}

pub async fn put_attachment(mut transfer: Transfer, body: Body) -> Result<Response, Refusal> {
    let name = take(&mut transfer.query, "name")?;
    transfer.upload(&PutAttachment { name }, body).await
}

pub async fn put_file(mut transfer: Transfer, body: Body) -> Result<Response, Refusal> {
    let path = take(&mut transfer.query, "path")?;
    transfer.upload(&PutFile { path }, body).await
}

pub async fn file(mut transfer: Transfer) -> Result<Response, Refusal> {
    let path = take(&mut transfer.query, "path")?;
    transfer.download(Download::File(path.clone()), path.rsplit('/').next().unwrap_or_default()).await
}

pub async fn blob(mut transfer: Transfer) -> Result<Response, Refusal> {
    let id = BlobId(take(&mut transfer.query, "id")?);
    transfer.download(Download::Blob(id.clone()), id.hex().unwrap_or_default()).await
}

pub async fn patch(transfer: Transfer) -> Result<Response, Refusal> {
    transfer.export(Download::Patch, "changes.patch").await
}

pub async fn archive(transfer: Transfer) -> Result<Response, Refusal> {
    transfer.export(Download::Archive, "workspace.tar.gz").await
}
