//! The calls about a person's own sign-ins, tokens and links.

use std::time::Duration;

use remuda_proto::{Error, calls::*, json, limits, names};
use remuda_store::{
    audit::Actor,
    credentials::{DAY, Terms},
};
use uuid::Uuid;

use crate::admission::Principal;

const TOKEN_DAYS: u16 = 90;
const LINK_TIME: Duration = Duration::from_secs(15 * 60);

pub async fn list(
    Principal { gateway, identity }: Principal,
    _: String,
    _: ListCredentials,
) -> Result<Credentials, Error> {
    Ok(Credentials { items: gateway.store.credentials(&identity).await? })
}

/// What is made with a credential proves no more than that does.
async fn issue(Principal { gateway, identity }: &Principal, actor: Actor, terms: Terms) -> Result<NewToken, Error> {
    let held = gateway.store.credentials(identity).await?;
    if held.iter().filter(|held| held.kind != CredentialKind::SignIn).count() >= limits::CREDENTIALS {
        return Err(Error::too_large(format!("a person may have {} tokens and links", limits::CREDENTIALS)));
    }
    let deed = actor.did(AuditAction::CredentialCreated, &terms.name, json::name(&terms.kind));
    let made = gateway.store.issue(&gateway.vault, &Terms { scope: identity.scope.clone(), ..terms }, &deed).await?;
    made.ok_or_else(|| Error::invalid("this was done before; start again"))
}

fn is_signed_in(principal: &Principal) -> bool {
    matches!(principal.identity.credential, Some((_, CredentialKind::SignIn)))
}

pub async fn create_token(principal: Principal, rpc_id: String, args: CreateToken) -> Result<NewToken, Error> {
    let name = names::label(&args.name).map_err(|reason| Error::invalid(format!("name: {reason}")))?;
    let days = Some(args.expires_in_days.unwrap_or(TOKEN_DAYS)).filter(|days| (1..=limits::TOKEN_DAYS).contains(days));
    let days = days.ok_or_else(|| Error::invalid(format!("expiresInDays: expected 1 to {}", limits::TOKEN_DAYS)))?;
    let terms = Terms::new(principal.identity.member.user, CredentialKind::Token, Some(DAY * days.into()));
    let hash = args.token_hash.as_ref().map(|hex| blake3::Hash::from_hex(hex).map(Into::into)).transpose();
    let hash = hash.map_err(|_| Error::invalid("tokenHash: expected 64 hex digits"))?;
    let latest = principal.identity.expires_at.filter(|_| !is_signed_in(&principal));
    let expires_at = terms.expires_at.into_iter().chain(latest).min();
    issue(&principal, principal.actor(&rpc_id, &args), Terms { name, expires_at, hash, ..terms }).await
}

pub async fn create_link(principal: Principal, rpc_id: String, args: CreateLink) -> Result<NewLink, Error> {
    let Principal { gateway, identity } = &principal;
    // A link's sign-in would outlive the provider's say.
    if !is_signed_in(&principal) || gateway.store.has_identity(identity.member.user).await? {
        return Err(Error::forbidden("only somebody who signed in with a link can make another"));
    }
    let terms = Terms::new(identity.member.user, CredentialKind::Link, Some(LINK_TIME));
    let made = issue(&principal, principal.actor(&rpc_id, &args), Terms { name: "another device".to_owned(), ..terms });
    Ok(NewLink { link: format!("?token={}", made.await?.token) })
}

/// One that is gone, or is somebody else's, is left alone without a word.
async fn end(principal: &Principal, credential: Uuid) -> Result<Accepted, Error> {
    let Principal { gateway, identity } = principal;
    if let Some(held) = gateway.store.credentials(identity).await?.into_iter().find(|held| held.id == credential) {
        let deed = principal.actor_once().did(AuditAction::CredentialRevoked, held.name, json::name(&held.kind));
        gateway.store.revoke(identity, credential, &deed).await?;
    }
    Ok(ACCEPTED)
}

pub async fn revoke(principal: Principal, _: String, args: RevokeCredential) -> Result<Accepted, Error> {
    end(&principal, args.id).await
}

pub async fn sign_out(principal: Principal, _: String, _: SignOut) -> Result<Accepted, Error> {
    let held = principal.identity.credential.ok_or_else(|| Error::invalid("only its provider can end this token"))?;
    end(&principal, held.0).await
}
