//! Deleting a session: first a mark that hides it and fences its owner, then its data, and last the mark.

use std::time::Duration;

use remuda_proto::{CallKey, SessionId};
use uuid::Uuid;

use crate::{
    Result, Store,
    accounts::Member,
    listing::{ListRow, Listing, list_columns},
};

impl Store {
    /// Marks a root session and its subagents. Returns their rows.
    pub async fn mark_deleted(&self, root: SessionId, key: CallKey) -> Result<Vec<Listing>> {
        // The root's row is locked first, as an append does.
        let query = sqlx::query_as(concat!(
            "UPDATE sessions s SET deleted = true, epoch = epoch + 1, owner_id = NULL, needs_work = false, title = NULL,
                 version = version + 1, changed_at = clock_timestamp(), create_key = CASE WHEN id = $1 THEN $2 ELSE id END
             WHERE (id = $1 OR (root_id = $1 AND depth > 0))
               AND EXISTS (SELECT FROM sessions WHERE id = $1 AND NOT deleted FOR NO KEY UPDATE)
             RETURNING ",
            list_columns!()
        ));
        let rows: Vec<ListRow> = query.bind(root.0).bind(key.0).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(Listing::from).collect())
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

    /// Root sessions that were marked at least `age` ago.
    pub async fn marked_deleted(&self, age: Duration) -> Result<Vec<SessionId>> {
        let query = sqlx::query_scalar(
            "SELECT id FROM sessions WHERE deleted AND depth = 0 AND changed_at < now() - make_interval(secs => $1) LIMIT 1000",
        );
        Ok(query.bind(age.as_secs_f64()).fetch_all(&self.pool).await?.into_iter().map(SessionId).collect())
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
