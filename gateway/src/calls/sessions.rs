//! The session calls in which the gateway has a part of its own.

use bytes::Bytes;
use remuda_proto::{
    CallKey, Error, ErrorCode, Seq, Target,
    calls::{
        internal::{Purge, Seed},
        *,
    },
    events::{Landmark, Repository},
    hosts, limits,
};
use remuda_store::ownership::Located;

use super::check_id;
use crate::admission::Principal;

fn clean(Repository { git, reference }: Repository) -> Result<Repository, Error> {
    let git = hosts::repository_url(&git).map_err(|reason| Error::invalid(format!("workspace.git: {reason}")))?;
    let reference = reference.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
    // Git would read these as an option or a refspec.
    let is_odd =
        |name: &String| name.starts_with(['-', '+']) || name.contains(|c: char| c.is_control() || " :*".contains(c));
    if reference.as_ref().is_some_and(|name| is_odd(name) || name.len() > limits::ID_BYTES) {
        return Err(Error::invalid("workspace.ref: expected a branch, a tag or a commit"));
    }
    Ok(Repository { git, reference })
}

/// The row comes first and stays unlisted until a host has written the first events, so a repeat finishes the job.
pub async fn create(principal: Principal, rpc_id: String, mut args: Create) -> Result<Bytes, Error> {
    let Principal { gateway, identity } = &principal;
    if args.tenant.as_ref().is_some_and(|name| name.trim().to_lowercase() != identity.tenant_name.to_lowercase()) {
        let message = format!("tenant: this credential is for {:?}", identity.tenant_name);
        return Err(Error::forbidden(message));
    }
    args.workspace = args.workspace.map(clean).transpose()?;
    let key = match &args.session_id {
        Some(chosen) => {
            check_id("sessionId", chosen).map(|()| CallKey::new(identity.member.user, "sessionId", chosen))?
        }
        None => principal.key::<Create>(&rpc_id),
    };
    let session = gateway.store.create_session(identity.member, key, None).await?;
    principal.reach(&session.into(), SessionRole::Owner).await?.call("", &args).await
}

pub async fn prompt(principal: Principal, _: String, args: Prompt) -> Result<Bytes, Error> {
    check_id("requestId", &args.request_id)?;
    let access = principal.reach(&args.session_id, SessionRole::Prompter).await?;
    Part::check(&args.content)?;
    let send = async {
        for part in &args.content {
            if let Part::Session { session_id } = part {
                principal.reach(session_id, SessionRole::Viewer).await?;
            }
        }
        access.call(&args.request_id, &args).await
    };
    match send.await {
        // What a prompt names can be gone by the time of its repeat.
        Err(error) if error.code == ErrorCode::SessionNotFound => {
            let key = principal.key::<Prompt>(&args.request_id);
            principal.gateway.store.call_result(access.target().session, key).await?.map(Bytes::from).ok_or(error)
        }
        answer => answer,
    }
}

pub async fn prompt_subagent(principal: Principal, rpc_id: String, args: PromptSubagent) -> Result<Delivered, Error> {
    let PromptSubagent { request_id, child_session_id: session_id, delivery: mode, content } = args;
    let message_id = principal.key::<Prompt>(&request_id).0.to_string();
    prompt(principal, rpc_id, Prompt { request_id, session_id, mode, content, client_time_zone: None }).await?;
    Ok(Delivered { message_id })
}

pub async fn fork(principal: Principal, rpc_id: String, args: Fork) -> Result<Bytes, Error> {
    let (access, store, member) = (
        principal.reach(&args.session_id, SessionRole::Viewer).await?,
        &principal.gateway.store,
        principal.identity.member,
    );
    access.require_root("forked")?;
    let source = access.target().session;
    let turn_end = store.last_marked(source, Landmark::TurnEnd, args.at_seq.unwrap_or(Seq::MAX)).await?;
    let (through, _) = turn_end.ok_or_else(|| Error::invalid("atSeq: no turn had ended by then"))?;
    let key = principal.key::<Fork>(&format!("{source} {rpc_id}"));
    let fork = store.create_session(member, key, Some(source)).await?;
    principal.reach(&fork.into(), SessionRole::Owner).await?.call("", &Seed { source, through }).await
}

/// The mark hides the session and fences its owner at once. The answer waits until the data is gone too.
pub async fn delete(principal: Principal, rpc_id: String, args: Delete) -> Result<Bytes, Error> {
    let (gateway, member) = (&principal.gateway, principal.identity.member);
    let actor = principal.actor(&rpc_id, &args);
    let located = match gateway.store.deleted_by(member, actor.key).await? {
        Some(session) => Located { target: Target { session, root: session }, owner: None },
        None => {
            let access = principal.reach(&args.session_id, SessionRole::Owner).await?;
            access.require_root("deleted")?;
            let root = access.target().root;
            gateway.store.mark_deleted(root, &actor.did(AuditAction::SessionDeleted, root, "")).await?;
            gateway.announce(root).await;
            access.located()
        }
    };
    principal.call_any(Some(located), &Purge {}).await
}
