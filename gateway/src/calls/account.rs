//! The calls about the caller.

use remuda_proto::{Error, Member, calls::*, hosts, limits, names};

use crate::admission::Principal;

/// GitHub wants this name with an app's token, and takes any with a personal one, as GitLab does.
const DEFAULT_USERNAME: &str = "x-access-token";

pub async fn me(Principal { gateway, identity }: Principal, _: String, _: WhoAmI) -> Result<Me, Error> {
    Ok(Me {
        user: identity.author.clone(),
        tenant: identity.tenant_name.clone(),
        role: identity.role,
        tenants: gateway.store.tenants_of(&identity).await?.into_iter().map(|(_, name)| name).collect(),
        operator: identity.operator,
        demo: gateway.demo,
        expires_in: identity.expires_at.map(|end| end - remuda_proto::now()),
    })
}

pub async fn switch_tenant(principal: Principal, _: String, args: SwitchTenant) -> Result<Accepted, Error> {
    let (store, identity) = (&principal.gateway.store, &principal.identity);
    for (tenant, name) in store.tenants_of(identity).await? {
        let wanted = match (&args.tenant, args.session_id.as_ref().and_then(|session| session.parse())) {
            (Some(wanted), _) => wanted.trim().to_lowercase() == name.to_lowercase(),
            (None, Some(session)) => store.find_visible(Member { tenant, ..identity.member }, session).await?.is_some(),
            (None, None) => false,
        };
        if wanted {
            if let Some((sign_in, _)) = identity.credential.filter(|_| tenant != identity.member.tenant) {
                let actor = remuda_store::audit::Actor { tenant, ..principal.actor_once() };
                store
                    .switch_tenant(identity.member.user, sign_in, &actor.did(AuditAction::SignIn, "another tenant", ""))
                    .await?;
            }
            return Ok(ACCEPTED);
        }
    }
    Err(match &args.session_id {
        Some(session) if args.tenant.is_none() => Error::not_found(session),
        _ => Error::forbidden("tenant: this credential is good in no tenant of that name"),
    })
}

pub async fn people(Principal { gateway, identity }: Principal, _: String, args: FindPeople) -> Result<People, Error> {
    let query = names::tidy(&args.query.unwrap_or_default());
    Ok(People { items: gateway.store.people(identity.member.tenant, &query, limits::SEARCH_RESULTS).await? })
}

pub async fn plugins(principal: Principal, _: String, _: ListPlugins) -> Result<Plugins, Error> {
    Ok(principal.gateway.plugins.manifest())
}

fn prefix(url: &str) -> Result<String, Error> {
    hosts::repository_url(url).map_err(|reason| Error::invalid(format!("url: {reason}")))
}

pub async fn set_git_credential(
    principal: Principal,
    rpc_id: String,
    args: SetGitCredential,
) -> Result<Accepted, Error> {
    let Principal { gateway, identity } = &principal;
    let username = args.username.as_deref().map(str::trim).filter(|name| !name.is_empty()).unwrap_or(DEFAULT_USERNAME);
    for (field, text) in [("username", username), ("token", args.token.trim())] {
        if text.is_empty() || text.len() > limits::NAME_BYTES || text.contains(char::is_control) {
            return Err(Error::invalid(format!("{field}: expected 1 to {} bytes on one line", limits::NAME_BYTES)));
        }
    }
    let named = GitCredential { url: prefix(&args.url)?, username: username.to_owned() };
    if gateway.store.git_credentials(identity.member).await?.iter().filter(|other| other.url != named.url).count()
        >= limits::GIT_CREDENTIALS
    {
        return Err(Error::too_large(format!("a person may store {} git credentials", limits::GIT_CREDENTIALS)));
    }
    let deed = principal.actor(&rpc_id, &args).did(AuditAction::CredentialCreated, &named.url, "git");
    gateway.store.set_git_credential(&gateway.vault, identity.member, &named, args.token.trim(), &deed).await?;
    Ok(ACCEPTED)
}

pub async fn remove_git_credential(
    principal: Principal,
    rpc_id: String,
    args: RemoveGitCredential,
) -> Result<Accepted, Error> {
    let url = prefix(&args.url)?;
    let deed = principal.actor(&rpc_id, &args).did(AuditAction::CredentialRevoked, &url, "git");
    principal.gateway.store.remove_git_credential(principal.identity.member.user, &url, &deed).await?;
    Ok(ACCEPTED)
}

pub async fn git_credentials(
    Principal { gateway, identity }: Principal,
    _: String,
    _: ListGitCredentials,
) -> Result<GitCredentials, Error> {
    Ok(GitCredentials { items: gateway.store.git_credentials(identity.member).await? })
}

pub async fn allowed_hosts(
    Principal { gateway, identity }: Principal,
    _: String,
    _: GetAllowedHosts,
) -> Result<AllowedHosts, Error> {
    Ok(AllowedHosts { hosts: gateway.store.allowed_hosts(identity.member.tenant).await? })
}
