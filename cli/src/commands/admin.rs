//! `remuda admin`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand, ValueEnum};
use remuda_proto::calls::TenantRole;
use remuda_store::accounts::Credential;
use url::Url;

use super::{data_dir::DataDir, gateway::DEFAULT_LISTEN, up};
use crate::settings::{Database, database_url, public_url};

const NAME_CHARS: usize = 254;

#[derive(Subcommand)]
pub enum Admin {
    /// Print a new API token; the tenant and the person are made if they are missing
    Token(Grant),
    /// Likewise, print a sign-in link that works once, within a day
    Link(Grant),
}

#[derive(Args)]
pub struct Grant {
    #[arg(long, value_name = "NAME", value_parser = name)]
    tenant: String,
    #[arg(long, value_name = "EMAIL", value_parser = email)]
    user: String,
    /// A new person is a member unless this says otherwise
    #[arg(long, ignore_case = true)]
    role: Option<Role>,
    /// Postgres [default: that of the `remuda up` in --data]
    #[arg(long, value_name = "URL", value_parser = database_url)]
    database_url: Option<String>,
    /// The directory of a running `remuda up`
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The address that people use
    #[arg(long, value_name = "URL", value_parser = public_url)]
    public_url: Option<Url>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Role {
    Admin,
    Member,
}

fn name(text: &str) -> Result<String, String> {
    let text = text.trim();
    let fits = (1..=NAME_CHARS).contains(&text.chars().count()) && !text.contains(char::is_control);
    fits.then(|| text.to_owned()).ok_or_else(|| format!("expected 1 to {NAME_CHARS} characters on one line"))
}

fn email(text: &str) -> Result<String, String> {
    let text = name(text)?;
    let parts = text.split_once('@').filter(|_| !text.contains(char::is_whitespace));
    let fits = parts.is_some_and(|(local, domain)| !local.is_empty() && !domain.is_empty());
    fits.then_some(text).ok_or_else(|| "expected an email address".to_owned())
}

pub fn link(base: &Url, secret: &str) -> String {
    format!("{base}?token={secret}")
}

impl Admin {
    pub async fn run(self) -> Result<()> {
        let (kind, grant) = match self {
            Self::Token(grant) => (Credential::Token, grant),
            Self::Link(grant) => (Credential::Link, grant),
        };
        let (database_url, local_url) = match grant.database_url {
            Some(url) => (url, format!("http://{DEFAULT_LISTEN}/").parse()?),
            None => up::running(&grant.data.map_or_else(DataDir::default_path, Ok)?)
                .context("set REMUDA_DATABASE_URL, or name the directory of a running `remuda up` with --data")?,
        };
        let store = Database { database_url }.open().await?;
        let role =
            grant.role.map(|role| if matches!(role, Role::Admin) { TenantRole::Admin } else { TenantRole::Member });
        let secret = store.issue(store.enrol(&grant.tenant, &grant.user, role).await?, kind).await?;
        match kind {
            Credential::Link => println!("{}", link(&grant.public_url.unwrap_or(local_url), &secret)),
            _ => println!("{secret}"),
        }
        Ok(())
    }
}
