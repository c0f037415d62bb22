//! The session calls in which the gateway has a part of its own.

use bytes::Bytes;
use remuda_proto::{
    CallKey, Error, ErrorCode, Millis, SessionId,
    calls::{Create, List, Listed, Prompt},
    catalog::Endpoint,
    limits,
};

use super::check_id;
use crate::admission::Principal;

/// The row comes first and stays unlisted until a host has written the first events, so a repeat finishes the job.
pub async fn create(principal: Principal, rpc_id: String, args: Create) -> Result<Bytes, Error> {
    let Principal { gateway, identity } = &principal;
    if args.tenant.as_ref().is_some_and(|name| name.trim().to_lowercase() != identity.tenant_name.to_lowercase()) {
        let message = format!("tenant: this credential is for {:?}", identity.tenant_name);
        return Err(Error::new(ErrorCode::Forbidden, message));
    }
    let key = match &args.session_id {
        Some(chosen) => {
            check_id("sessionId", chosen).map(|()| CallKey::new(identity.member.user, "sessionId", chosen))?
        }
        None => CallKey::new(identity.member.user, Create::NAME, &rpc_id),
    };
    let session = gateway.store.create_session(identity.member, key).await?;
    principal.reach(&session.into()).await?.call("", &args).await
}

pub async fn prompt(principal: Principal, _: String, args: Prompt) -> Result<Bytes, Error> {
    check_id("requestId", &args.request_id)?;
    principal.reach(&args.session_id).await?.call(&args.request_id, &args).await
}

pub async fn list(principal: Principal, args: List) -> Result<Listed, Error> {
    let parse = |cursor: &str| -> Option<(Millis, SessionId)> {
        let (time, id) = cursor.split_once('_')?;
        Some((time.parse().ok()?, SessionId(id.parse().ok()?)))
    };
    let after =
        args.cursor.map(|cursor| parse(&cursor).ok_or_else(|| Error::invalid("cursor: not one that a list gave")));
    let store = &principal.gateway.store;
    let mut items = store.list(principal.identity.member, after.transpose()?, limits::LIST_ROWS + 1).await?;
    let more = items.len() > limits::LIST_ROWS;
    items.truncate(limits::LIST_ROWS);
    let next_cursor = items.last().filter(|_| more).map(|row| format!("{}_{}", row.updated_at, row.session_id));
    Ok(Listed { items, next_cursor })
}
