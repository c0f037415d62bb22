//! The calls about the caller and their tenant.

use remuda_proto::{
    Error, ErrorCode,
    calls::*,
    hosts::{self, HostRule},
    json, limits,
};

use crate::admission::Principal;

/// GitHub wants this name with an app's token, and takes any with a personal one, as GitLab does.
const DEFAULT_USERNAME: &str = "x-access-token";

pub async fn me(Principal { gateway, identity }: Principal, _: String, _: WhoAmI) -> Result<Me, Error> {
    Ok(Me {
        user: identity.author.clone(),
        tenant: identity.tenant_name.clone(),
        role: identity.role,
        demo: gateway.demo,
    })
}

pub async fn plugins(principal: Principal, _: String, _: ListPlugins) -> Result<Plugins, Error> {
    Ok(principal.gateway.plugins.manifest())
}

fn prefix(url: &str) -> Result<String, Error> {
    hosts::repository_url(url).map_err(|reason| Error::invalid(format!("url: {reason}")))
}

pub async fn set_git_credential(
    Principal { gateway, identity }: Principal,
    _: String,
    args: SetGitCredential,
) -> Result<Accepted, Error> {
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
    gateway.store.set_git_credential(&gateway.vault, identity.member, &named, args.token.trim()).await?;
    Ok(ACCEPTED)
}

pub async fn remove_git_credential(
    Principal { gateway, identity }: Principal,
    _: String,
    args: RemoveGitCredential,
) -> Result<Accepted, Error> {
    gateway.store.remove_git_credential(identity.member, &prefix(&args.url)?).await?;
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

pub async fn set_allowed_hosts(
    Principal { gateway, identity }: Principal,
    _: String,
    args: AllowedHosts,
) -> Result<AllowedHosts, Error> {
    if identity.role != TenantRole::Admin {
        return Err(Error::new(ErrorCode::Forbidden, "only an admin of the tenant may list hosts"));
    }
    if args.hosts.len() > limits::ALLOWED_HOSTS {
        return Err(Error::too_large(format!("hosts: at most {}", limits::ALLOWED_HOSTS)));
    }
    let hosts: Vec<_> =
        args.hosts.iter().map(|rule| rule.trim().to_lowercase()).filter(|rule| !rule.is_empty()).collect();
    for rule in &hosts {
        rule.parse::<HostRule>()
            .map_err(|reason| Error::invalid(format!("hosts: {:?}: {reason}", json::prefix(rule, 100))))?;
    }
    gateway.store.set_allowed_hosts(identity.member.tenant, &hosts).await?;
    Ok(AllowedHosts { hosts })
}
