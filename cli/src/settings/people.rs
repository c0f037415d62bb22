//! How people sign in and how much they may ask, on a gateway and under `up`.

use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, value_parser};
use remuda_gateway::{TenantLimits, oidc};
use url::Url;

use super::{duration, web_url};

#[derive(Args)]
#[command(next_help_heading = "People")]
pub struct PeopleSettings {
    /// The OpenID Connect provider's issuer; its redirect URI is the public URL with /signed-in
    #[arg(long, value_name = "URL", value_parser = web_url, requires_all = ["oidc_client_id", "oidc_rules"])]
    oidc_issuer: Option<Url>,
    /// Remuda's client id at the provider
    #[arg(long, value_name = "ID", requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    /// Its secret, unless it is a public client; prefer the variable, which other users cannot see
    #[arg(long, value_name = "SECRET")]
    oidc_client_secret: Option<String>,
    /// Who is admitted, as a JSON list of {"group"?, "domain"?, "email"?, "subject"?, "tenant", "role"?}
    #[arg(long, value_name = "JSON")]
    oidc_rules: Option<oidc::Rules>,
    /// The claim that holds a person's groups; dots go into objects
    #[arg(long, value_name = "CLAIM", default_value = "groups")]
    oidc_groups_claim: String,
    /// The scopes to ask for [default: openid email profile, and groups if the provider has it and a rule needs it]
    #[arg(long, value_name = "SCOPES")]
    oidc_scopes: Option<String>,
    /// The audience that the provider's bearer tokens must have [default: the client id]
    #[arg(long, value_name = "AUDIENCE")]
    oidc_audience: Option<String>,
    /// How long a sign-in through the provider lasts
    #[arg(long, value_name = "TIME", default_value = "24h", value_parser = duration)]
    oidc_sign_in_time: Duration,
    /// The calls that a tenant may make each second on this gateway, with bursts of 50 times that; a person gets half.
    /// While other tenants use the gateway, also the milliseconds that its calls may take each second
    #[arg(long, value_name = "COUNT", default_value = "400", value_parser = value_parser!(u32).range(2..))]
    tenant_calls: u32,
    /// The sockets that a tenant may have on this gateway; a person gets half
    #[arg(long, value_name = "COUNT", default_value = "40000", value_parser = value_parser!(u32).range(2..))]
    tenant_sockets: u32,
}

impl PeopleSettings {
    pub fn limits(&self) -> TenantLimits {
        TenantLimits { calls_per_second: self.tenant_calls, sockets: self.tenant_sockets }
    }

    pub fn provider(self, public_url: Option<&Url>) -> Result<Option<oidc::Provider>> {
        let (Some(issuer), Some(client_id), Some(rules)) = (self.oidc_issuer, self.oidc_client_id, self.oidc_rules)
        else {
            return Ok(None);
        };
        let options = oidc::Options {
            public_url: public_url
                .context("REMUDA_OIDC_ISSUER is set, so REMUDA_PUBLIC_URL must say where people come back to")?
                .clone(),
            audience: self.oidc_audience.unwrap_or_else(|| client_id.clone()),
            client_secret: self.oidc_client_secret,
            scopes: self.oidc_scopes.map(|scopes| scopes.replace(',', " ")),
            groups_claim: self.oidc_groups_claim,
            sign_in_time: self.oidc_sign_in_time,
            issuer,
            client_id,
            rules,
        };
        Ok(Some(oidc::Provider::new(options)?))
    }
}
