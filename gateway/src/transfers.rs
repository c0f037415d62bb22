//! The routes whose bodies are files.

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::{
    body::{Body, HttpBody},
    extract::FromRequestParts,
    http::{Method, StatusCode, request::Parts},
    response::Response,
};
use futures_util::StreamExt;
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

const IMPORT_DEADLINE: Duration = Duration::from_secs(30 * 60);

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
    async fn upload(&self, args: &impl Call, body: Body) -> Result<bytes::Bytes, Error> {
        let Principal { gateway, identity } = self.access.principal();
        let _place = within(SLOW_DEADLINE, async { Ok(gateway.limits.uploads.take(identity.member).await) }).await?;
        let body = calls::read(body, limits::UPLOAD_BYTES).await?;
        within(SLOW_DEADLINE, self.access.upload("", args, body)).await
    }

    /// Always as a download of plain bytes, so that a workspace's HTML never runs as our page.
    async fn download(&self, what: Download, name: &str) -> Result<Response, Refusal> {
        let pieces = within(SLOW_DEADLINE, self.access.download(&what)).await?;
        let cache = if matches!(what, Download::Blob(_)) { "private, max-age=3600" } else { "no-store" };
        let kind = if matches!(what, Download::Export { .. }) { "application/zip" } else { "application/octet-stream" };
        Ok(http::download(name, kind, cache, pieces))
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
    let receipt = transfer.upload(&PutAttachment { name }, body).await?;
    Ok(http::json(
        StatusCode::OK,
        remuda_proto::json::Object::default().field("ok", &true).raw("value", &receipt).finish(),
    ))
}

pub async fn put_file(mut transfer: Transfer, body: Body) -> Result<Response, Refusal> {
    let path = take(&mut transfer.query, "path")?;
    Ok(http::json(StatusCode::OK, transfer.upload(&PutFile { path }, body).await?))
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

pub async fn export(method: Method, transfer: Transfer) -> Result<Response, Refusal> {
    let (given, session) =
        (|name: &str| transfer.query.get(name).map(|value| value.to_lowercase()), transfer.access.target().session);
    let (what, name) = match given("format").as_deref() {
        None | Some("zip") => (
            Download::Export { subagents: given("includeDescendants").is_none_or(|all| all != "false") },
            format!("session-{session}.zip"),
        ),
        Some("markdown" | "md") => (Download::Markdown, format!("session-{session}.md")),
        Some(_) => return Err(Error::invalid("format: expected zip or markdown").into()),
    };
    // dsh's page asks first whether it may.
    if method == Method::HEAD { Ok(Response::default()) } else { transfer.export(what, &name).await }
}

pub async fn import(principal: Principal, body: Body) -> Result<Response, Refusal> {
    let too_large = || Error::too_large(format!("the body is larger than {} bytes", limits::IMPORT_BYTES));
    if body.size_hint().lower() > limits::IMPORT_BYTES {
        return Err(too_large().into());
    }
    let _place =
        within(SLOW_DEADLINE, async { Ok(principal.gateway.limits.uploads.take(principal.identity.member).await) })
            .await?;
    let mut bytes = 0;
    let pieces = body.into_data_stream().map(move |piece| {
        let piece = piece.map_err(|_| Error::invalid("the body ended early"))?;
        bytes += piece.len() as u64;
        if bytes > limits::IMPORT_BYTES { Err(too_large()) } else { Ok(piece) }
    });
    Ok(http::json(StatusCode::OK, within(IMPORT_DEADLINE, principal.import(pieces.boxed())).await?))
}
