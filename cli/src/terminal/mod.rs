//! The terminal client. It uses the public protocol alone, and computes nothing that the page does not get too.

mod ask;
mod attach;
mod dsh_home;
mod export;
mod import;
mod login;
mod pull;
mod requests;
mod transcript;
mod watch;

use std::io::Write;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use remuda_client::Client;
use remuda_proto::{
    SessionId,
    calls::{Create, List, Row, Search},
    events::{Permission, Repository},
    json,
};

use self::login::Server;
use crate::table;

#[derive(Subcommand)]
pub enum Command {
    /// Sign this terminal in, through the browser or with a token
    Login(login::Login),
    /// End this terminal's token, and forget it
    Logout,
    /// List your sessions
    Sessions(Sessions),
    /// Follow a session live, and take part in it
    Attach(attach::Attach),
    /// Send one prompt and print the reply, for scripts
    Ask(ask::Ask),
    /// Apply a session's changes to the git checkout that you are in
    Pull(pull::Pull),
    /// Save a session as dsh's ZIP or as Markdown, or put it into a dsh home
    Export(export::Export),
    /// Bring sessions from dsh: ZIPs, logs, or a whole home directory
    Import(import::Import),
}

#[derive(Args)]
pub struct Sessions {
    /// Only those that hold these words
    query: Vec<String>,
    /// The archived ones instead
    #[arg(long, conflicts_with = "query")]
    archived: bool,
    /// One JSON object on each line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: Server,
}

/// How a new session starts.
#[derive(Args)]
pub struct Setup {
    /// A repository to clone into a new session
    #[arg(long, value_name = "URL")]
    repo: Option<String>,
    /// Its branch, tag or commit
    #[arg(long = "ref", value_name = "REF", requires = "repo")]
    reference: Option<String>,
    /// A new session's mode: read-only, ask or workspace-write
    #[arg(long, value_name = "MODE", value_parser = |text: &str| json::named::<Permission>(&text.to_lowercase()))]
    permission: Option<Permission>,
}

impl Setup {
    async fn create(self, client: &Client) -> Result<SessionId> {
        let workspace = self.repo.map(|git| Repository { git, reference: self.reference });
        Ok(client.call(&Create { workspace, permission: self.permission, ..Create::default() }).await?.session_id)
    }
}

/// An id, or the page's link to a session.
fn session(text: &str) -> Result<SessionId, &'static str> {
    let id = text.trim().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    id.parse().map(SessionId).map_err(|_| "expected a session's id or link; see `remuda sessions`")
}

fn link(client: &Client, session: SessionId) -> String {
    format!("{}#/s/{session}", client.base)
}

/// One line of JSON, with the control characters escaped that JSON itself lets through.
fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let escape = |c: char| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(value)?.chars().map(escape).collect::<String>())?)
}

impl Sessions {
    async fn run(self) -> Result<()> {
        let (client, mut rows, mut cursor) = (self.server.connect().await?, Vec::new(), None);
        if self.query.is_empty() {
            loop {
                let page = client.call(&List { cursor, archived: Some(self.archived) }).await?;
                rows.extend(page.items);
                let Some(next) = page.next_cursor else { break };
                cursor = Some(next);
            }
            rows.retain(|row| row.origin.is_none());
        } else {
            rows.extend(
                client.call(&Search { query: self.query.join(" ") }).await?.items.into_iter().map(|hit| hit.row),
            );
        }
        if self.json {
            return rows.iter().try_for_each(print_json);
        }
        let cells = |row: Row| {
            let state = if row.waiting {
                "needs you"
            } else if row.running {
                "running"
            } else {
                "idle"
            };
            let title =
                row.projections.projections.values.get("title").and_then(|title| title.as_str()).unwrap_or("Untitled");
            [
                row.session_id.to_string(),
                table::time(row.updated_at),
                state.to_owned(),
                row.owner.unwrap_or_else(|| "you".to_owned()),
                title.to_owned(),
            ]
        };
        table::print(["session", "prompted", "state", "owner", "title"], rows.into_iter().map(cells))
            .context("cannot print")
    }
}

impl Command {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Login(login) => login.run().await,
            Self::Logout => login::logout().await,
            Self::Sessions(sessions) => sessions.run().await,
            Self::Attach(attach) => attach.run().await,
            Self::Ask(ask) => ask.run().await,
            Self::Pull(pull) => pull.run().await,
            Self::Export(export) => export.run().await,
            Self::Import(import) => import.run().await,
        }
    }
}
