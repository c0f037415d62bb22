//! People and their credentials.

use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use remuda_proto::{UserId, calls::*, json, names};
use remuda_store::members::Who;
use url::Url;

use super::{Opened, Tenant};
use crate::{
    commands::{gateway::DEFAULT_LISTEN, up},
    settings::{duration, public_url},
    table,
};

#[derive(Subcommand)]
pub enum Command {
    /// Print a new API token; the tenant and the person are made if they are missing
    Token(Grant),
    /// Likewise, print a sign-in link that works once
    Link(Grant),
    /// List a tenant's members and leavers
    Members(Tenant),
    /// Make a member an admin, or an admin a member
    Role {
        #[command(flatten)]
        person: Person,
        /// admin or member
        #[arg(long, value_parser = role)]
        role: TenantRole,
    },
    /// End all of a member's sign-ins, tokens and links
    Revoke(Person),
    /// Remove a member; their sessions stay until they are handed over
    Remove(Person),
    /// Give a leaver's sessions to a member
    HandOver {
        #[command(flatten)]
        leaver: Person,
        /// An email address or an id
        #[arg(long, value_name = "PERSON")]
        to: String,
    },
}

#[derive(Args)]
pub struct Grant {
    #[arg(long, value_name = "EMAIL", value_parser = names::email)]
    user: String,
    /// admin or member; a new person is a member unless this says otherwise
    #[arg(long, value_parser = role)]
    role: Option<TenantRole>,
    /// How long it is good, such as 90d [default: a token for ever, and a link for a day]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    expires_in: Option<Duration>,
    /// The address that people use
    #[arg(long, value_name = "URL", value_parser = public_url)]
    public_url: Option<Url>,
    #[command(flatten)]
    place: Tenant,
}

#[derive(Args)]
pub struct Person {
    /// An email address or an id
    #[arg(long, value_name = "PERSON")]
    user: String,
    #[command(flatten)]
    place: Tenant,
}

fn role(text: &str) -> Result<TenantRole, &'static str> {
    json::named(&text.trim().to_lowercase()).map_err(|_| "expected admin or member")
}

pub fn link(base: &Url, secret: &str) -> String {
    format!("{base}?token={secret}")
}

impl Opened {
    pub(super) async fn person(&self, typed: &str) -> Result<UserId> {
        let email = names::email(typed).unwrap_or_default();
        let who = typed.trim().parse().map_or(Who::Email(&email), |id| Who::Id(UserId(id)));
        let known = self.store.members(self.id, who).await?.pop();
        Ok(known.with_context(|| format!("the tenant knows no {typed:?}; see `remuda admin members`"))?.id)
    }
}

impl Person {
    async fn open(&self) -> Result<(Opened, UserId)> {
        let tenant = self.place.open().await?;
        tenant.person(&self.user).await.map(|user| (tenant, user))
    }
}

impl Grant {
    async fn make(&self, kind: CredentialKind) -> Result<String> {
        let store = self.place.connection.open().await?;
        Ok(store.grant(store.enrol(&self.place.tenant, &self.user, self.role).await?, kind, self.expires_in).await?)
    }

    fn base(&self) -> Result<Url> {
        let connection = &self.place.connection;
        let of_up =
            || up::setting(connection.data.as_deref(), "public_url").filter(|_| connection.database_url.is_none());
        let local = || of_up().unwrap_or_else(|| format!("http://{DEFAULT_LISTEN}/")).parse();
        Ok(self.public_url.clone().map_or_else(local, Ok)?)
    }
}

impl Command {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Token(grant) => println!("{}", grant.make(CredentialKind::Token).await?),
            Self::Link(grant) => println!("{}", link(&grant.base()?, &grant.make(CredentialKind::Link).await?)),
            Self::Members(tenant) => {
                let row = |MemberInfo { user, role, standing, used_tokens, monthly_tokens, .. }| {
                    let budget = monthly_tokens.map(|tokens: u64| tokens.to_string()).unwrap_or_default();
                    [
                        user.email,
                        user.name,
                        json::name(&role),
                        json::name(&standing),
                        used_tokens.to_string(),
                        budget,
                        user.id,
                    ]
                };
                let members = tenant.open().await?.admin().members(ListMembers {}).await?.items;
                table::print(
                    ["email", "name", "role", "standing", "tokens", "own budget", "id"],
                    members.into_iter().map(row),
                )?;
            }
            Self::Role { person, role } => {
                let (tenant, user_id) = person.open().await?;
                tenant.admin().set_role(SetRole { user_id, role }).await?;
            }
            Self::Revoke(person) => {
                let (tenant, user) = person.open().await?;
                println!("Credentials revoked: {}", tenant.admin().revoke_credentials(user).await?);
            }
            Self::Remove(person) => {
                let (tenant, user_id) = person.open().await?;
                tenant.admin().remove_member(RemoveMember { user_id }).await?;
            }
            Self::HandOver { leaver, to } => {
                let (tenant, from) = leaver.open().await?;
                tenant.admin().hand_over(HandOver { from, to: tenant.person(&to).await? }).await?;
            }
        }
        Ok(())
    }
}
