//! What an operator sees of the cluster, and may do to it.

use remuda_proto::{
    NodeId, SessionId,
    calls::{NodeInfo, PlacedSession, Placements},
};

use crate::{Result, Store, millis};

const PLACEMENTS: usize = 1000;

impl Store {
    /// Postgres's version, and whether its commits survive a crash.
    pub async fn server_facts(&self) -> Result<(String, bool)> {
        let query = sqlx::query_as(
            "SELECT split_part(current_setting('server_version'), ' ', 1),
                 current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off'",
        );
        Ok(query.fetch_one(&self.pool).await?)
    }

    /// Each tenant's name, members and root sessions.
    pub async fn tenants(&self) -> Result<Vec<(String, i64, i64)>> {
        let query = sqlx::query_as(
            "SELECT name, (SELECT count(*) FROM members WHERE tenant_id = t.id),
                 (SELECT count(*) FROM sessions WHERE tenant_id = t.id AND depth = 0 AND version > 0 AND NOT deleted)
             FROM tenants t WHERE NOT deleted ORDER BY lower(name)",
        );
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// Returns whether somebody has this email.
    pub async fn set_operator(&self, email: &str, is_operator: bool) -> Result<bool> {
        let query = sqlx::query("UPDATE users SET is_operator = $2 WHERE email = $1").bind(email).bind(is_operator);
        Ok(query.execute(&self.pool).await?.rows_affected() > 0)
    }

    pub async fn node_infos(&self) -> Result<Vec<NodeInfo>> {
        let query = sqlx::query_as(concat!(
            "SELECT n.id, address, version, ",
            millis!("joined_at"),
            ", ",
            millis!("clock_timestamp() - heartbeat_at"),
            ", draining OR drain_asked, coalesce(owned.count, 0), load FROM nodes n
             LEFT JOIN (SELECT owner_id, count(*) FROM sessions WHERE owner_id IS NOT NULL GROUP BY 1) owned ON owner_id = n.id
             ORDER BY address, n.id"
        ));
        let info =
            |(id, address, version, joined_at, silence_ms, draining, sessions, load): (_, _, _, _, _, _, i64, i32)| {
                let (sessions, running_turns) = (sessions.unsigned_abs(), load.unsigned_abs());
                NodeInfo { id: NodeId(id), address, version, joined_at, silence_ms, draining, sessions, running_turns }
            };
        Ok(query.fetch_all(&self.pool).await?.into_iter().map(info).collect())
    }

    /// Returns whether a node has this id or address. It learns of the wish with its next heartbeat.
    pub async fn ask_to_drain(&self, node: &str) -> Result<bool> {
        let query = sqlx::query("UPDATE nodes SET drain_asked = true WHERE lower($1) IN (id::text, lower(address))");
        Ok(query.bind(node).execute(&self.pool).await?.rows_affected() > 0)
    }

    pub async fn placements(&self, node: Option<&str>) -> Result<Placements> {
        let query = sqlx::query_as(concat!(
            "SELECT s.id, t.name, coalesce(u.email, u.name), n.address, s.running, s.waiting, s.next_seq, ",
            millis!("s.changed_at"),
            " FROM sessions s LEFT JOIN nodes n ON n.id = s.owner_id
              JOIN tenants t ON t.id = s.tenant_id JOIN users u ON u.id = s.holder_id
              WHERE s.depth = 0 AND (s.owner_id IS NOT NULL OR s.needs_work) AND (n.id IS NOT NULL OR s.needs_work)
                AND ($1::text IS NULL OR lower($1) IN (n.id::text, lower(n.address)))
              ORDER BY s.running DESC, s.changed_at DESC LIMIT $2"
        ));
        let rows = query.bind(node).bind(PLACEMENTS as i64 + 1).fetch_all(&self.pool).await?;
        let placed = |(id, tenant, person, node, running, waiting, events, changed_at)| PlacedSession {
            session_id: SessionId(id),
            tenant,
            person,
            node,
            running,
            waiting,
            events,
            changed_at,
        };
        Ok(Placements {
            truncated: rows.len() > PLACEMENTS,
            items: rows.into_iter().take(PLACEMENTS).map(placed).collect(),
        })
    }
}
