//! The session list.

use std::time::Duration;

use remuda_proto::{
    CallKey, Member, Millis, Seq, SessionId, TenantId, UserId,
    calls::{CachedProjections, Row, SessionRole},
    frames::Projections,
    grpc::State,
    json,
};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    Result, Store,
    shares::{Audience, DROPPED_FOR},
};

/// The columns of a session's own row `s` in a [`Listing`].
macro_rules! row_columns {
    () => {
        "s.id, s.root_id, s.tenant_id, s.parent_id, s.depth, s.version, s.listed_seq, s.updated_at, s.title,
         s.running, s.waiting, s.blank, s.pinned, s.archived, s.deleted"
    };
}
pub(crate) use row_columns;

/// All columns of a [`Listing`], with `r` as the root's row.
macro_rules! list_columns {
    () => {
        concat!(
            $crate::listing::row_columns!(),
            ", ",
            $crate::shares::audience_columns!(),
            ", r.dropped, r.dropped_at,
             CASE WHEN r.team_role > 0 OR r.guests <> '{}' THEN (SELECT name FROM users WHERE id = r.holder_id) END AS holder_name"
        )
    };
}
pub(crate) use list_columns;

/// The root sessions that are shared with the person `$2` of the tenant `$1`, as two conditions that each have an index.
macro_rules! shared {
    (team) => {
        "tenant_id = $1 AND team_role > 0 AND holder_id <> $2 AND NOT deleted"
    };
    (guest) => {
        "guests <> '{}' AND guests @> ARRAY[$2] AND tenant_id = $1 AND team_role = 0 AND NOT deleted"
    };
}
pub(crate) use shared;

/// A session's row in the lists, and whose lists those are.
#[derive(sqlx::FromRow, Serialize, Deserialize)]
pub struct Listing {
    pub id: Uuid,
    pub tenant_id: Uuid,
    pub version: i64,
    pub deleted: bool,
    #[sqlx(flatten)]
    pub audience: Audience,
    /// When a share was last revoked.
    pub dropped_at: Millis,
    dropped: Vec<Uuid>,
    holder_name: Option<String>,
    parent_id: Option<Uuid>,
    depth: i32,
    listed_seq: i64,
    updated_at: i64,
    title: Option<Vec<u8>>,
    running: bool,
    waiting: bool,
    blank: bool,
    pinned: bool,
    archived: bool,
}

impl Listing {
    /// The message on Redis, with the key and version that order it.
    pub fn to_message(&self) -> (TenantId, State) {
        (TenantId(self.tenant_id), State { key: self.id.to_string(), seq: self.version, json: json::encode(self) })
    }

    /// Who has lost their share lately. The nil id stands for every member.
    pub fn dropped(&self) -> &[Uuid] {
        if remuda_proto::now() - self.dropped_at < DROPPED_FOR { &self.dropped } else { &[] }
    }

    /// As somebody with this role sees it. A pin is the owner's own.
    pub fn row(&self, role: SessionRole) -> Row {
        let title = self.title.as_deref().map(|title| String::from_utf8_lossy(title).into_owned());
        let projections =
            Projections { as_of_seq: Seq(self.listed_seq), values: [("title".into(), title.into())].into() };
        Row {
            session_id: SessionId(self.id),
            version: self.version,
            updated_at: self.updated_at,
            agent_available: true,
            running: self.running,
            waiting: self.waiting,
            blank: self.blank,
            pinned: self.pinned && role == SessionRole::Owner,
            archived: self.archived,
            parent_session_id: self.parent_id.map(SessionId),
            origin: (self.depth > 0).then(|| "subagent".to_owned()),
            owner: self.holder_name.clone().filter(|_| role != SessionRole::Owner),
            shared: self.audience.is_shared(),
            projections: CachedProjections { kind: "cached".to_owned(), projections },
            role,
        }
    }

    pub(crate) fn row_for(&self, user: UserId) -> Option<Row> {
        self.audience.role(user).map(|role| self.row(role))
    }
}

/// A row's place in the list.
#[derive(Clone, Copy)]
pub struct Position {
    pub pinned: bool,
    pub updated_at: Millis,
    pub session: SessionId,
}

impl Store {
    /// A person's own sessions and the root sessions that are shared with them: pinned first, then newest first.
    pub async fn list(
        &self,
        member: Member,
        archived: bool,
        after: Option<Position>,
        limit: usize,
    ) -> Result<Vec<Row>> {
        macro_rules! newest_shared {
            ($way:ident) => {
                concat!(
                    " UNION ALL (SELECT id, false, updated_at FROM sessions WHERE ",
                    shared!($way),
                    " AND archived = $3 AND (updated_at, id) < (CASE WHEN $4 THEN 9223372036854775807 ELSE $5 END, $6)
                      ORDER BY updated_at DESC, id DESC LIMIT $7)"
                )
            };
        }
        let after =
            after.unwrap_or(Position { pinned: true, updated_at: Millis::MAX, session: SessionId(Uuid::max()) });
        let query = sqlx::query_as(concat!(
            "SELECT ",
            list_columns!(),
            " FROM ((
                 SELECT id, pinned, updated_at FROM sessions
                 WHERE tenant_id = $1 AND holder_id = $2 AND archived = $3 AND (pinned, updated_at, id) < ($4, $5, $6)
                   AND version > 0 AND NOT deleted
                 ORDER BY pinned DESC, updated_at DESC, id DESC LIMIT $7)",
            newest_shared!(team),
            newest_shared!(guest),
            " ORDER BY pinned DESC, updated_at DESC, id DESC LIMIT $7
             ) page JOIN sessions s USING (id) JOIN sessions r ON r.id = s.root_id
             ORDER BY page.pinned DESC, page.updated_at DESC, page.id DESC"
        ));
        let query = query.bind(member.tenant.0).bind(member.user.0).bind(archived);
        let query = query.bind(after.pinned).bind(after.updated_at).bind(after.session.0).bind(limit as i64);
        let rows: Vec<Listing> = query.fetch_all(&self.pool).await?;
        Ok(rows.iter().filter_map(|listing| listing.row_for(member.user)).collect())
    }

    /// The rows of these root sessions, and of their subagents.
    pub async fn families(&self, roots: &[Uuid]) -> Result<Vec<Listing>> {
        let query = sqlx::query_as(concat!(
            "SELECT ",
            list_columns!(),
            " FROM sessions s JOIN sessions r ON r.id = s.root_id
              WHERE (s.id = ANY($1) OR (s.root_id = ANY($1) AND s.depth > 0)) AND s.version > 0"
        ));
        Ok(query.bind(roots).fetch_all(&self.pool).await?)
    }

    /// The subagents of those of `rows` that are somebody else's.
    pub async fn shared_subagents(&self, user: UserId, rows: &[Row]) -> Result<Vec<Row>> {
        let roots: Vec<_> =
            rows.iter().filter(|row| row.role != SessionRole::Owner).map(|row| row.session_id.0).collect();
        let families = if roots.is_empty() { Vec::new() } else { self.families(&roots).await? };
        let subagents = families.iter().filter(|listing| listing.depth > 0 && !listing.deleted);
        Ok(subagents.filter_map(|listing| listing.row_for(user)).collect())
    }

    /// Pins a session, or archives it with its subagents, once for each `key`.
    pub async fn mark(
        &self,
        session: SessionId,
        key: CallKey,
        pinned: Option<bool>,
        archived: Option<bool>,
    ) -> Result<()> {
        // The root's row is locked first, as an append does.
        let query = sqlx::query(
            "WITH first AS (
                 INSERT INTO calls SELECT $1, $2, '' FROM (
                     SELECT FROM sessions WHERE id = (SELECT root_id FROM sessions WHERE id = $1) FOR NO KEY UPDATE
                 ) root ON CONFLICT DO NOTHING RETURNING 1
             )
             UPDATE sessions s SET pinned = coalesce($3, pinned), archived = coalesce($4, archived), version = version + 1,
                 changed_at = clock_timestamp()
             WHERE (id = $1 OR (root_id = $1 AND depth > 0 AND $4 IS NOT NULL)) AND NOT deleted AND EXISTS (SELECT FROM first)",
        );
        query.bind(session.0).bind(key.0).bind(pinned).bind(archived).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn title(&self, session: SessionId) -> Result<Option<String>> {
        let query =
            sqlx::query_scalar("SELECT title FROM sessions WHERE id = $1 AND title IS NOT NULL").bind(session.0);
        Ok(query.fetch_optional(&self.pool).await?.map(|title: Vec<u8>| String::from_utf8_lossy(&title).into_owned()))
    }

    /// These tenants' rows that changed in the last `span`.
    pub async fn recently_listed(&self, tenants: &[Uuid], span: Duration) -> Result<Vec<Listing>> {
        let query = sqlx::query_as(concat!(
            "SELECT ",
            list_columns!(),
            " FROM sessions s JOIN sessions r ON r.id = s.root_id
              WHERE s.changed_at > now() - make_interval(secs => $1) AND s.version > 0 AND s.tenant_id = ANY($2)"
        ));
        Ok(query.bind(span.as_secs_f64()).bind(tenants).fetch_all(&self.pool).await?)
    }
}
