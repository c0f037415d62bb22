//! Which host nodes are alive, and which of them takes a session that has no owner.

use std::time::Duration;

use remuda_proto::{NodeId, SessionId};
use uuid::Uuid;

use crate::{
    Result, Store,
    connection::{Dedicated, within},
};

pub const HEARTBEAT: Duration = Duration::from_millis(250);
/// How long a node may be silent before its peers give it up.
pub const LEASE: Duration = Duration::from_secs(4);

#[derive(Debug, Clone)]
pub struct Node {
    pub id: NodeId,
    pub address: String,
    /// Its sessions with a turn running.
    pub load: u32,
    pub draining: bool,
    /// An operator wants it to drain.
    pub drain_asked: bool,
    /// Since its last heartbeat, by the database's clock.
    pub silence: Duration,
}

impl Node {
    pub fn is_late(&self) -> bool {
        self.silence > 2 * HEARTBEAT
    }
}

type NodeRow = (Uuid, String, i32, bool, bool, f64);

macro_rules! select_nodes {
    () => {
        "SELECT id, address, load, draining, drain_asked, extract(epoch FROM clock_timestamp() - heartbeat_at)::float8 FROM nodes"
    };
}

fn nodes(rows: Vec<NodeRow>) -> Vec<Node> {
    let node = |(id, address, load, draining, drain_asked, silence): NodeRow| Node {
        id: NodeId(id),
        address,
        load: load.unsigned_abs(),
        draining,
        drain_asked,
        silence: Duration::try_from_secs_f64(silence).unwrap_or_default(),
    };
    rows.into_iter().map(node).collect()
}

/// Rendezvous hashing, weighted towards nodes with less load. A node that is late is the last choice.
pub fn place(nodes: &[Node], root: SessionId) -> Option<&Node> {
    let score = |node: &Node| {
        let mut draw = [0; 4];
        blake3::Hasher::new().update(node.id.0.as_bytes()).update(root.0.as_bytes()).finalize_xof().fill(&mut draw);
        let uniform = (f64::from(u32::from_le_bytes(draw)) + 0.5) / 2f64.powi(32);
        // Load counts in steps, so that processes with slightly different views still agree.
        -uniform.ln() * f64::from(1 + node.load / 16)
    };
    let ready = nodes.iter().filter(|node| !node.draining);
    ready.min_by(|a, b| a.is_late().cmp(&b.is_late()).then(score(a).total_cmp(&score(b))))
}

impl Store {
    pub async fn nodes(&self) -> Result<Vec<Node>> {
        Ok(nodes(within(LEASE, sqlx::query_as(select_nodes!()).fetch_all(&self.pool)).await?))
    }

    pub fn pulse(&self) -> Pulse {
        Pulse(self.dedicated())
    }

    /// Gives a node up, if it has still been silent for `silence`. Its sessions can then be claimed.
    pub async fn bury(&self, node: NodeId, silence: Duration) -> Result<bool> {
        let sql = "DELETE FROM nodes WHERE id = $1 AND heartbeat_at <= clock_timestamp() - make_interval(secs => $2)";
        let query = sqlx::query(sql).bind(node.0).bind(silence.as_secs_f64());
        Ok(within(LEASE, query.execute(&self.pool)).await?.rows_affected() > 0)
    }
}

/// A node's own connection for heartbeats.
pub struct Pulse(Dedicated);

impl Pulse {
    pub async fn register(&mut self, node: NodeId, address: &str) -> Result<()> {
        let mut connection = self.0.get().await?;
        let query = sqlx::query("INSERT INTO nodes (id, address, version) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
        within(LEASE, query.bind(node.0).bind(address).bind(env!("CARGO_PKG_VERSION")).execute(&mut connection))
            .await?;
        self.0.keep(connection);
        Ok(())
    }

    /// Returns all nodes. If this one is not among them, it was given up.
    pub async fn beat(&mut self, node: NodeId, load: u32, draining: bool) -> Result<Vec<Node>> {
        let mut connection = self.0.get_within(LEASE / 2).await?;
        // A heartbeat need not survive a crash of Postgres, so it does not wait for the disk.
        let query = sqlx::query_as(concat!(
            "WITH beat AS (
                 UPDATE nodes SET heartbeat_at = clock_timestamp(), load = $2, draining = $3
                 WHERE id = $1 AND set_config('synchronous_commit', 'off', true) = 'off'
             ) ",
            select_nodes!()
        ));
        let rows = within(LEASE / 2, query.bind(node.0).bind(load as i32).bind(draining).fetch_all(&mut connection));
        let rows = rows.await?;
        self.0.keep(connection);
        Ok(nodes(rows))
    }
}
