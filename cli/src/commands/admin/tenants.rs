//! Tenants: their policy, their reports and their end.

use std::{io::Write, str::FromStr, time::UNIX_EPOCH};

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use futures_util::{Stream, TryStreamExt};
use remuda_proto::{Millis, calls::*, json};

use super::{Connection, Tenant};
use crate::table;

#[derive(Subcommand)]
pub enum Command {
    /// List the tenants
    Tenants(Connection),
    /// Show a tenant's budgets and retention, and change those that are given; `none` lifts one
    Policy {
        /// For the whole tenant, in a calendar month
        #[arg(long, value_name = "TOKENS")]
        monthly_tokens: Option<Limit<u64>>,
        /// For each person who has no budget of their own
        #[arg(long, value_name = "TOKENS")]
        person_monthly_tokens: Option<Limit<u64>>,
        /// Delete a session that has not changed for this long
        #[arg(long, value_name = "DAYS")]
        session_days: Option<Limit<u16>>,
        /// Delete older entries of the audit log
        #[arg(long, value_name = "DAYS")]
        audit_days: Option<Limit<u16>>,
        #[command(flatten)]
        place: Tenant,
    },
    /// Give a member a monthly budget of their own, or with `none`, the tenant's usual one
    Budget {
        /// An email address or an id
        #[arg(long, value_name = "PERSON")]
        user: String,
        #[arg(long, value_name = "TOKENS")]
        monthly_tokens: Limit<u64>,
        #[command(flatten)]
        place: Tenant,
    },
    /// Print usage by day, person and model, as CSV; by default this month's
    Usage(Period),
    /// Print the audit log as CSV, newest first
    Audit {
        /// Such as sign-in, share, approval or export
        #[arg(long, value_parser = json::named::<AuditAction>)]
        action: Option<AuditAction>,
        /// Part of the actor or the subject
        #[arg(long)]
        text: Option<String>,
        #[command(flatten)]
        period: Period,
    },
    /// Delete a tenant with its sessions, files, usage and audit log, for good
    DeleteTenant {
        /// The tenant's name once more
        #[arg(long, value_name = "NAME")]
        confirm: String,
        #[command(flatten)]
        place: Tenant,
    },
}

#[derive(Clone)]
pub struct Limit<T>(Option<T>);

impl<T: FromStr> FromStr for Limit<T> {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.trim().eq_ignore_ascii_case("none") {
            return Ok(Self(None));
        }
        text.trim()
            .replace(['_', ','], "")
            .parse()
            .map(|amount| Self(Some(amount)))
            .map_err(|_| "expected a whole number, or none")
    }
}

#[derive(Args)]
pub struct Period {
    /// The first day, as YYYY-MM-DD by UTC
    #[arg(long, value_name = "DAY", value_parser = day)]
    since: Option<Millis>,
    /// The last day
    #[arg(long, value_name = "DAY", value_parser = |text: &str| day(text).map(|start| start + 86_399_999))]
    until: Option<Millis>,
    #[command(flatten)]
    place: Tenant,
}

fn day(text: &str) -> Result<Millis, &'static str> {
    let start = humantime::parse_rfc3339(&format!("{}T00:00:00Z", text.trim()))
        .map_err(|_| "expected a day such as 2027-01-31")?;
    Ok(start.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as Millis)
}

async fn print(rows: impl Stream<Item = Result<impl AsRef<[u8]>, remuda_proto::Error>>) -> Result<()> {
    let mut rows = std::pin::pin!(rows);
    while let Some(piece) = rows.try_next().await? {
        std::io::stdout().write_all(table::inert(&String::from_utf8_lossy(piece.as_ref())).as_bytes())?;
    }
    Ok(())
}

impl Command {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Tenants(connection) => {
                let tenants = connection.open().await?.tenants().await?.into_iter();
                let row = |(name, members, sessions): (_, i64, i64)| [name, members.to_string(), sessions.to_string()];
                table::print(["tenant", "members", "sessions"], tenants.map(row))?;
            }
            Self::Policy { monthly_tokens, person_monthly_tokens, session_days, audit_days, place } => {
                let tenant = place.open().await?;
                let old = tenant.admin().policy(GetPolicy {}).await?;
                let new = Policy {
                    monthly_tokens: monthly_tokens.map_or(old.monthly_tokens, |given| given.0),
                    person_monthly_tokens: person_monthly_tokens.map_or(old.person_monthly_tokens, |given| given.0),
                    session_days: session_days.map_or(old.session_days, |given| given.0),
                    audit_days: audit_days.map_or(old.audit_days, |given| given.0),
                };
                if new != old {
                    tenant.admin().set_policy(new.clone()).await?;
                }
                let limits = [
                    new.monthly_tokens,
                    new.person_monthly_tokens,
                    new.session_days.map(Into::into),
                    new.audit_days.map(Into::into),
                ];
                let row = limits.map(|limit| limit.map_or("none".to_owned(), |amount| amount.to_string()));
                table::print(["monthly tokens", "for each person", "session days", "audit days"], [row])?;
            }
            Self::Budget { user, monthly_tokens: Limit(monthly_tokens), place } => {
                let tenant = place.open().await?;
                tenant
                    .admin()
                    .set_member_budget(SetMemberBudget { user_id: tenant.person(&user).await?, monthly_tokens })
                    .await?;
            }
            Self::Usage(Period { since, until, place }) => {
                print(place.open().await?.admin().usage_csv(&GetUsage { from: since, to: until }).await?).await?;
            }
            Self::Audit { action, text, period: Period { since, until, place } } => {
                let filter = GetAudit { action, text, from: since, to: until, cursor: None };
                print(place.open().await?.admin().audit_csv(filter).await?).await?;
            }
            Self::DeleteTenant { confirm, place } => {
                if confirm.trim().to_lowercase() != place.tenant.to_lowercase() {
                    bail!("--confirm must repeat the tenant's name");
                }
                place.open().await?.admin().delete_tenant(DeleteTenant { name: confirm }).await?;
                println!("The tenant is closed. The host nodes now remove its sessions and files.");
            }
        }
        Ok(())
    }
}
