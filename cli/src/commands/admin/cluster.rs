//! Nodes, operators and the secret.

use anyhow::{Result, bail};
use clap::Subcommand;
use remuda_gateway::Operator;
use remuda_proto::{calls::*, names};
use remuda_store::Vault;

use super::Connection;
use crate::{settings::Secrets, table};

#[derive(Subcommand)]
pub enum Command {
    /// List the host nodes
    Nodes(Connection),
    /// Have a host node hand its sessions over and exit
    Drain {
        /// Its id or its address
        #[arg(long)]
        node: String,
        #[command(flatten)]
        connection: Connection,
    },
    /// List the sessions that a node owns or that need one
    Sessions {
        /// Only this node's, by its id or its address
        #[arg(long)]
        node: Option<String>,
        #[command(flatten)]
        connection: Connection,
    },
    /// Let a person see and drain the nodes in the page
    Operator {
        #[arg(long, value_name = "EMAIL", value_parser = names::email)]
        user: String,
        /// Take that right away instead
        #[arg(long)]
        withdraw: bool,
        #[command(flatten)]
        connection: Connection,
    },
    /// Encrypt the stored keys and git credentials anew under --secret, opening them with that or --other-secret
    Reseal {
        #[command(flatten)]
        secrets: Secrets,
        #[command(flatten)]
        connection: Connection,
    },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Nodes(connection) => {
                let row = |node: NodeInfo| {
                    let state = if node.draining { "draining" } else { "ready" }.to_owned();
                    let [sessions, turns] = [node.sessions, node.running_turns.into()].map(|count| count.to_string());
                    [
                        node.id.to_string(),
                        node.address,
                        state,
                        sessions,
                        turns,
                        format!("{} ms", node.silence_ms),
                        node.version,
                        table::time(node.joined_at),
                    ]
                };
                let nodes = Operator(connection.open().await?).nodes(ListNodes {}).await?.items;
                table::print(
                    ["node", "address", "state", "sessions", "turns", "heartbeat", "version", "joined"],
                    nodes.into_iter().map(row),
                )?;
            }
            Self::Drain { node, connection } => {
                Operator(connection.open().await?).drain(DrainNode { node }).await?;
                println!("The node is draining. It exits when its sessions are handed over.");
            }
            Self::Sessions { node, connection } => {
                let row = |session: PlacedSession| {
                    let state = if session.waiting {
                        "waiting"
                    } else if session.running {
                        "running"
                    } else {
                        "idle"
                    }
                    .to_owned();
                    let node = session.node.unwrap_or_else(|| "none".to_owned());
                    [
                        session.session_id.to_string(),
                        session.tenant,
                        session.person,
                        node,
                        state,
                        session.events.to_string(),
                        table::time(session.changed_at),
                    ]
                };
                let Placements { items, truncated } =
                    Operator(connection.open().await?).sessions(ListPlacements { node }).await?;
                table::print(
                    ["session", "tenant", "person", "node", "state", "events", "changed"],
                    items.into_iter().map(row),
                )?;
                if truncated {
                    eprintln!("There are more; narrow the list with --node.");
                }
            }
            Self::Operator { user, withdraw, connection } => {
                if !connection.open().await?.set_operator(&user, !withdraw).await? {
                    bail!(
                        "nobody has the email {user}; they must sign in first, or get a link from `remuda admin link`"
                    );
                }
            }
            Self::Reseal { secrets, connection } => {
                let (done, unreadable) = connection.open().await?.reseal(&Vault::new(&secrets.both())).await?;
                println!("Resealed: {done}");
                if unreadable > 0 {
                    bail!(
                        "neither secret opens {unreadable} of them, which are unchanged; is REMUDA_OTHER_SECRET the old secret?"
                    );
                }
            }
        }
        Ok(())
    }
}
