//! Deleting a session: first a mark that hides it and fences its owner, then its data, and last the mark.

use std::time::Duration;

use remuda_proto::{CallKey, Member, SessionId};
use uuid::Uuid;

use crate::{
    Result, Store,
    audit::{self, Deed, noted},
};

macro_rules! marked_deleted {
    () => {
        "deleted = true, epoch = epoch + 1, owner_id = NULL, needs_work = false, title = NULL, version = version + 1,
         changed_at = clock_timestamp()"
    };
}
pub(crate) use marked_deleted;

impl Store {
    /// Marks a root session and its subagents.
    pub async fn mark_deleted(&self, root: SessionId, deed: &Deed) -> Result<()> {
        // The root's row is locked first, as an append does.
        let sql = noted!(
            "UPDATE sessions s SET ",
            marked_deleted!(),
            ", create_key = CASE WHEN id = $7 THEN $1 ELSE id END
             WHERE (id = $7 OR (root_id = $7 AND depth > 0))
               AND EXISTS (SELECT FROM sessions WHERE id = $7 AND NOT deleted FOR NO KEY UPDATE)"
        );
        audit::query(sql, deed).bind(root.0).execute(&self.pool).await?;
        Ok(())
    }

    /// The session that this very call has marked before.
    pub async fn deleted_by(&self, member: Member, key: CallKey) -> Result<Option<SessionId>> {
        let query = sqlx::query_scalar("SELECT id FROM sessions WHERE tenant_id = $1 AND create_key = $2 AND deleted");
        Ok(query.bind(member.tenant.0).bind(key.0).fetch_optional(&self.pool).await?.map(SessionId))
    }

    /// Removes all rows of a marked session, and with `forget`, the mark too.
    pub async fn purge(&self, root: SessionId, forget: bool) -> Result<()> {
        let query = sqlx::query(
            "WITH family AS (
                 SELECT id FROM sessions WHERE (id = $1 OR (root_id = $1 AND depth > 0))
                   AND EXISTS (SELECT FROM sessions WHERE id = $1 AND deleted)
             ), a AS (DELETE FROM events WHERE session_id = ANY(ARRAY(TABLE family))),
                b AS (DELETE FROM calls WHERE session_id = ANY(ARRAY(TABLE family))),
                c AS (DELETE FROM checkpoints WHERE session_id = ANY(ARRAY(TABLE family))),
                d AS (DELETE FROM search_terms WHERE session_id = ANY(ARRAY(TABLE family))),
                e AS (DELETE FROM workspaces WHERE root_id = ANY(ARRAY(TABLE family)))
             DELETE FROM sessions WHERE $2 AND id = ANY(ARRAY(TABLE family))",
        );
        query.bind(root.0).bind(forget).execute(&self.pool).await?;
        Ok(())
    }

    /// Root sessions that were marked at least `age` ago and still have a log, and with `true`, all that were marked
    /// at least `settled` ago. The order is random, so that nodes share the work.
    pub async fn marked_deleted(&self, age: Duration, settled: Duration) -> Result<Vec<(SessionId, bool)>> {
        let query = sqlx::query_as(
            "SELECT id, changed_at < now() - make_interval(secs => $2) FROM sessions s
             WHERE deleted AND depth = 0 AND changed_at < now() - make_interval(secs => $1)
               AND (changed_at < now() - make_interval(secs => $2) OR EXISTS (SELECT FROM events WHERE session_id = s.id))
             ORDER BY random() LIMIT 1000",
        );
        let rows: Vec<(Uuid, bool)> =
            query.bind(age.as_secs_f64()).bind(settled.as_secs_f64()).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(id, settled)| (SessionId(id), settled)).collect())
    }

    /// Those of `sessions` that are deleted or were never here.
    pub async fn gone(&self, sessions: &[SessionId]) -> Result<Vec<SessionId>> {
        let query = sqlx::query_scalar(
            "SELECT id FROM unnest($1::uuid[]) asked (id) WHERE NOT EXISTS (SELECT FROM sessions WHERE id = asked.id AND NOT deleted)",
        );
        let ids: Vec<Uuid> = sessions.iter().map(|session| session.0).collect();
        Ok(query.bind(ids).fetch_all(&self.pool).await?.into_iter().map(SessionId).collect())
    }
}
