//! The session list.

use std::time::Duration;

use remuda_proto::{
    CallKey, Millis, Seq, SessionId, TenantId, UserId,
    calls::{CachedProjections, Row},
    frames::{IndexItem, Projections},
    grpc::State,
    json,
};
use uuid::Uuid;

use crate::{Result, Store, accounts::Member};

/// The columns of `sessions s` that make a [`ListRow`].
macro_rules! list_columns {
    () => {
        "s.id, s.tenant_id, s.creator_id, s.parent_id, s.depth, s.version, s.listed_seq, s.updated_at, s.title,
         s.running, s.waiting, s.blank, s.pinned, s.archived, s.deleted"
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
    pinned: bool,
    archived: bool,
    deleted: bool,
}

/// A row, and whose list it is in.
pub struct Listing {
    pub member: Member,
    pub row: Row,
    deleted: bool,
}

impl Listing {
    /// The item of `session/index`, with the key and version that order it.
    pub fn into_item(self) -> (Member, State) {
        let (session_id, seq) = (self.row.session_id, self.row.version);
        let item =
            if self.deleted { IndexItem::Remove { session_id } } else { IndexItem::Upsert { row: Box::new(self.row) } };
        (self.member, State { key: session_id.to_string(), seq, json: json::encode(&item) })
    }
}

/// A row's place in the list.
#[derive(Clone, Copy)]
pub struct Position {
    pub pinned: bool,
    pub updated_at: Millis,
    pub session: SessionId,
}

impl From<ListRow> for Listing {
    fn from(row: ListRow) -> Self {
        let title = row.title.map(|title| String::from_utf8_lossy(&title).into_owned());
        let projections =
            Projections { as_of_seq: Seq(row.listed_seq), values: [("title".into(), title.into())].into() };
        Self {
            member: Member { tenant: TenantId(row.tenant_id), user: UserId(row.creator_id) },
            deleted: row.deleted,
            row: Row {
                session_id: SessionId(row.id),
                version: row.version,
                updated_at: row.updated_at,
                agent_available: true,
                running: row.running,
                waiting: row.waiting,
                blank: row.blank,
                pinned: row.pinned,
                archived: row.archived,
                parent_session_id: row.parent_id.map(SessionId),
                origin: (row.depth > 0).then(|| "subagent".to_owned()),
                projections: CachedProjections { kind: "cached".to_owned(), projections },
            },
        }
    }
}

impl Store {
    /// Pinned first, then newest first.
    pub async fn list(
        &self,
        member: Member,
        archived: bool,
        after: Option<Position>,
        limit: usize,
    ) -> Result<Vec<Row>> {
        let after =
            after.unwrap_or(Position { pinned: true, updated_at: Millis::MAX, session: SessionId(Uuid::max()) });
        let query = sqlx::query_as(concat!(
            "SELECT ",
            list_columns!(),
            " FROM sessions s
              WHERE tenant_id = $1 AND creator_id = $2 AND archived = $3 AND (pinned, updated_at, id) < ($4, $5, $6)
                AND version > 0 AND NOT deleted
              ORDER BY pinned DESC, updated_at DESC, id DESC LIMIT $7"
        ));
        let query = query.bind(member.tenant.0).bind(member.user.0).bind(archived);
        let query = query.bind(after.pinned).bind(after.updated_at).bind(after.session.0).bind(limit as i64);
        let rows: Vec<ListRow> = query.fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|row| Listing::from(row).row).collect())
    }

    /// Pins a session, or archives it with its subagents, once for each `key`. Returns the rows that changed.
    pub async fn mark(
        &self,
        session: SessionId,
        key: CallKey,
        pinned: Option<bool>,
        archived: Option<bool>,
    ) -> Result<Vec<Listing>> {
        // The root's row is locked first, as an append does.
        let query = sqlx::query_as(concat!(
            "WITH first AS (
                 INSERT INTO calls SELECT $1, $2, '' FROM (
                     SELECT FROM sessions WHERE id = (SELECT root_id FROM sessions WHERE id = $1) FOR NO KEY UPDATE
                 ) root ON CONFLICT DO NOTHING RETURNING 1
             )
             UPDATE sessions s SET pinned = coalesce($3, pinned), archived = coalesce($4, archived), version = version + 1,
                 changed_at = clock_timestamp()
             WHERE (id = $1 OR (root_id = $1 AND depth > 0 AND $4 IS NOT NULL)) AND NOT deleted AND EXISTS (SELECT FROM first)
             RETURNING ",
            list_columns!()
        ));
        let rows: Vec<ListRow> =
            query.bind(session.0).bind(key.0).bind(pinned).bind(archived).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(Listing::from).collect())
    }

    pub async fn title(&self, session: SessionId) -> Result<Option<String>> {
        let query =
            sqlx::query_scalar("SELECT title FROM sessions WHERE id = $1 AND title IS NOT NULL").bind(session.0);
        Ok(query.fetch_optional(&self.pool).await?.map(|title: Vec<u8>| String::from_utf8_lossy(&title).into_owned()))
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
