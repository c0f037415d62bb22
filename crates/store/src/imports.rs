//! The rows of imported sessions, and what an export reads. The events go through the writer like any others.

use remuda_proto::{CallKey, Member, Seq, SessionId, Target};
use uuid::Uuid;

use crate::{Result, Store};

impl Store {
    /// Makes an unlisted row, or finds the one that `key` made before. A subagent has its parent's root.
    pub async fn create_imported(
        &self,
        holder: Member,
        key: CallKey,
        parent: Option<SessionId>,
        is_subagent: bool,
        header: &[u8],
    ) -> Result<Target> {
        let query = sqlx::query_as(
            "INSERT INTO sessions (id, root_id, depth, tenant_id, holder_id, create_key, created_at, updated_at, parent_id, header)
             SELECT $1, coalesce(p.root_id, $1), coalesce(p.depth + 1, 0), $2, $3, $4, $5, $5, $6, $8
             FROM (SELECT) one LEFT JOIN sessions p ON p.id = $6 AND $7
             ON CONFLICT (tenant_id, create_key) DO UPDATE
                 SET changed_at = CASE WHEN sessions.version = 0 THEN clock_timestamp() ELSE sessions.changed_at END
             RETURNING id, root_id",
        );
        let query = query
            .bind(SessionId::fresh().0)
            .bind(holder.tenant.0)
            .bind(holder.user.0)
            .bind(key.0)
            .bind(remuda_proto::now());
        let query = query.bind(parent.map(|parent| parent.0)).bind(is_subagent).bind(header);
        let (session, root) = query.fetch_one(&self.pool).await?;
        Ok(Target { session: SessionId(session), root: SessionId(root) })
    }

    /// A session, and then if it is a root its subagents, parents first. Each has the header that it was imported with.
    pub async fn lineage(&self, session: SessionId) -> Result<Vec<(SessionId, Option<Vec<u8>>)>> {
        let query = sqlx::query_as(
            "SELECT id, header FROM sessions WHERE (id = $1 OR (root_id = $1 AND depth > 0)) AND version > 0 AND NOT deleted
             ORDER BY depth, id",
        );
        let rows: Vec<(Uuid, _)> = query.bind(session.0).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(id, header)| (SessionId(id), header)).collect())
    }

    /// The events from `first` on, through `last` or for about `bytes`.
    pub async fn events_from(&self, session: SessionId, first: Seq, last: Seq, bytes: usize) -> Result<Vec<Vec<u8>>> {
        let query = sqlx::query_scalar(
            "SELECT body FROM (
                 SELECT seq, body, sum(octet_length(body)) OVER (ORDER BY seq) - octet_length(body) AS before FROM events
                 WHERE session_id = $1 AND seq BETWEEN $2 AND least($3, $2 + 4000)
             ) sized WHERE before < $4 ORDER BY seq",
        );
        Ok(query.bind(session.0).bind(first.0).bind(last.0).bind(bytes as i64).fetch_all(&self.pool).await?)
    }
}
