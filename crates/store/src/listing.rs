//! The session list.

use std::time::Duration;

use remuda_proto::{
    Millis, Seq, SessionId, TenantId, UserId,
    calls::{CachedProjections, Row},
    frames::Projections,
};
use uuid::Uuid;

use crate::{Result, Store, accounts::Member};

/// The columns of `sessions s` that make a [`ListRow`].
macro_rules! list_columns {
    () => {
        "s.id, s.tenant_id, s.creator_id, s.parent_id, s.depth, s.version, s.listed_seq, s.updated_at, s.title,
         s.running, s.waiting, s.blank"
    };
}
pub(crate) use list_columns;

#[derive(sqlx::FromRow)]
pub(crate) struct ListRow {
    pub id: Uuid,
    tenant_id: Uuid,
    creator_id: Uuid,
    parent_id: Option<Uuid>,
    depth: i32,
    version: i64,
    listed_seq: i64,
    updated_at: i64,
    title: Option<Vec<u8>>,
    running: bool,
    waiting: bool,
    blank: bool,
}

/// A row, and whose list it is in.
pub struct Listing {
    pub member: Member,
    pub row: Row,
}

impl From<ListRow> for Listing {
    fn from(row: ListRow) -> Self {
        let title = row.title.map(|title| String::from_utf8_lossy(&title).into_owned());
        let projections =
            Projections { as_of_seq: Seq(row.listed_seq), values: [("title".into(), title.into())].into() };
        Self {
            member: Member { tenant: TenantId(row.tenant_id), user: UserId(row.creator_id) },
            row: Row {
                session_id: SessionId(row.id),
                version: row.version,
                updated_at: row.updated_at,
                agent_available: true,
                running: row.running,
                waiting: row.waiting,
                blank: row.blank,
                parent_session_id: row.parent_id.map(SessionId),
                origin: (row.depth > 0).then(|| "subagent".to_owned()),
                projections: CachedProjections { kind: "cached".to_owned(), projections },
            },
        }
    }
}

impl Store {
    /// Newest first, starting after the row with this time and id.
    pub async fn list(&self, member: Member, after: Option<(Millis, SessionId)>, limit: usize) -> Result<Vec<Row>> {
        let (time, id) = after.unwrap_or((Millis::MAX, SessionId(Uuid::max())));
        let query = sqlx::query_as(concat!(
            "SELECT ",
            list_columns!(),
            " FROM sessions s
              WHERE tenant_id = $1 AND creator_id = $2 AND (updated_at, id) < ($3, $4) AND version > 0
              ORDER BY updated_at DESC, id DESC LIMIT $5"
        ));
        let query = query.bind(member.tenant.0).bind(member.user.0).bind(time).bind(id.0).bind(limit as i64);
        let rows: Vec<ListRow> = query.fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|row| Listing::from(row).row).collect())
    }

    /// Everybody's rows that changed in the last `span`.
    pub async fn recently_listed(&self, span: Duration) -> Result<Vec<Listing>> {
        let query = sqlx::query_as(concat!(
            "SELECT ",
            list_columns!(),
            " FROM sessions s WHERE changed_at > now() - make_interval(secs => $1) AND version > 0"
        ));
        let rows: Vec<ListRow> = query.bind(span.as_secs_f64()).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(Listing::from).collect())
    }
}
