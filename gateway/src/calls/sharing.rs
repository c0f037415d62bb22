//! The calls about who may reach a session.

use remuda_proto::{Error, calls::*, json, limits, names};
use remuda_store::members::Who;

use crate::admission::Principal;

pub async fn shares(principal: Principal, _: String, args: ListShares) -> Result<Shares, Error> {
    let access = principal.reach(&args.session_id, SessionRole::Viewer).await?;
    let shares = principal.gateway.store.shares(access.target().root, access.role()).await?;
    shares.ok_or_else(|| Error::not_found(&args.session_id))
}

pub async fn share(principal: Principal, rpc_id: String, args: Share) -> Result<Accepted, Error> {
    let (gateway, owner) = (&principal.gateway, principal.identity.member);
    let access = principal.reach(&args.session_id, SessionRole::Owner).await?;
    let root = access.require_root("shared").map(|()| access.target().root)?;
    if args.role == Some(SessionRole::Owner) {
        return Err(Error::invalid("role: expected viewer, prompter, approver or null"));
    }
    let email;
    let who = match &args.subject {
        Subject::Tenant => None,
        Subject::User { id: Some(id), .. } => Some(Who::Id(*id)),
        Subject::User { email: typed, .. } => {
            email = names::email(typed.as_deref().unwrap_or_default())
                .map_err(|reason| Error::invalid(format!("subject.email: {reason}")))?;
            Some(Who::Email(&email))
        }
    };
    let mut guest = None;
    if let Some(who) = who {
        let known = gateway.store.members(owner.tenant, who).await?.pop();
        let known = known.filter(|known| known.info.standing != Standing::Left || args.role.is_none());
        let known = known.ok_or_else(|| {
            Error::invalid("subject: this is no member of the tenant; they must sign in or be invited first")
        })?;
        if known.id == owner.user {
            return Err(Error::invalid("subject: this is the session's owner"));
        }
        let others = gateway.store.shares(root, SessionRole::Owner).await?.into_iter().flat_map(|shares| shares.guests);
        if others.filter(|other| other.user != known.info.user).count() >= limits::GUESTS && args.role.is_some() {
            return Err(Error::too_large(format!(
                "a session may have {} guests; share it with the tenant",
                limits::GUESTS
            )));
        }
        guest = Some(known);
    }
    let whom = guest.as_ref().map_or_else(|| "everybody".to_owned(), |guest| guest.info.user.label());
    let role = args.role.as_ref().map_or_else(|| "revoked".to_owned(), json::name);
    let deed = principal.actor(&rpc_id, &args).did(AuditAction::Share, root, format!("{whom}: {role}"));
    gateway.store.share(root, guest.map(|guest| guest.id), args.role, &deed).await?;
    gateway.announce(root).await;
    Ok(ACCEPTED)
}
