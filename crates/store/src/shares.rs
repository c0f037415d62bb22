//! Who may reach a session.

use remuda_proto::{
    Millis, SessionId, UserId,
    calls::{Guest, SessionRole, Shares},
};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    Result, Store,
    accounts::{Person, person_columns},
    audit::{self, Deed, noted},
    usage::nobody,
};

/// How long a row remembers whose share was revoked.
pub const DROPPED_FOR: Millis = 60_000;

/// The columns of a root's row `r` that make an [`Audience`].
macro_rules! audience_columns {
    () => {
        "r.holder_id, r.guests, r.prompters, r.approvers, r.team_role"
    };
}
pub(crate) use audience_columns;

#[derive(Clone, sqlx::FromRow, Serialize, Deserialize)]
pub struct Audience {
    holder_id: Uuid,
    guests: Vec<Uuid>,
    prompters: Vec<Uuid>,
    approvers: Vec<Uuid>,
    team_role: i16,
}

impl Audience {
    /// For a member of the session's tenant. Being its admin gives none.
    pub fn role(&self, UserId(user): UserId) -> Option<SessionRole> {
        if user == self.holder_id {
            return Some(SessionRole::Owner);
        }
        self.own_share(user).max(SessionRole::from_rank(self.team_role))
    }

    fn own_share(&self, user: Uuid) -> Option<SessionRole> {
        let lists = [&self.guests, &self.prompters, &self.approvers];
        SessionRole::from_rank(lists.iter().filter(|list| list.contains(&user)).count() as i16)
    }

    pub fn is_shared(&self) -> bool {
        self.team_role > 0 || !self.guests.is_empty()
    }

    /// `None` if it is the whole tenant.
    pub fn named(&self) -> Option<impl Iterator<Item = UserId>> {
        (self.team_role == 0).then(|| [&self.holder_id].into_iter().chain(&self.guests).copied().map(UserId))
    }
}

impl Store {
    /// Of those sessions that exist.
    pub async fn audiences(&self, sessions: &[Uuid]) -> Result<Vec<(SessionId, Audience)>> {
        #[derive(sqlx::FromRow)]
        struct Row {
            id: Uuid,
            #[sqlx(flatten)]
            audience: Audience,
        }
        let query = sqlx::query_as(concat!(
            "SELECT s.id, ",
            audience_columns!(),
            " FROM sessions s JOIN sessions r ON r.id = s.root_id WHERE s.id = ANY($1) AND NOT r.deleted"
        ));
        let rows: Vec<Row> = query.bind(sessions).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|row| (SessionId(row.id), row.audience)).collect())
    }

    pub async fn shares(&self, root: SessionId, role: SessionRole) -> Result<Option<Shares>> {
        let Some((_, audience)) = self.audiences(&[root.0]).await?.pop() else { return Ok(None) };
        let query = sqlx::query_as::<_, Person>(concat!(
            "SELECT ",
            person_columns!(),
            " FROM users u WHERE id = ANY($1) ORDER BY lower(name), id"
        ));
        let people = query.bind(&audience.guests).fetch_all(&self.pool).await?;
        let guest = |person: Person| Some(Guest { role: audience.own_share(person.user_id)?, user: person.into() });
        Ok(Some(Shares {
            owner: self.person(UserId(audience.holder_id)).await?,
            tenant: SessionRole::from_rank(audience.team_role),
            guests: people.into_iter().filter_map(guest).collect(),
            role,
        }))
    }

    /// Gives a role to a guest, or with none named, to every member. The subagents' rows change too, for the lists.
    pub async fn share(
        &self,
        root: SessionId,
        guest: Option<UserId>,
        role: Option<SessionRole>,
        deed: &Deed,
    ) -> Result<()> {
        let sql = noted!(
            ", root AS (
                 UPDATE sessions SET
                     guests = array_remove(guests, $8) || ARRAY(SELECT $8 WHERE $8 IS NOT NULL AND $9 >= 1),
                     prompters = array_remove(prompters, $8) || ARRAY(SELECT $8 WHERE $8 IS NOT NULL AND $9 >= 2),
                     approvers = array_remove(approvers, $8) || ARRAY(SELECT $8 WHERE $8 IS NOT NULL AND $9 >= 3),
                     team_role = CASE WHEN $8 IS NULL THEN $9 ELSE team_role END,
                     dropped = CASE WHEN dropped_at > $10 - $11 THEN dropped ELSE '{}' END || ARRAY(
                         SELECT coalesce($8, ",
            nobody!(),
            ") WHERE $9 = 0 AND CASE WHEN $8 IS NULL THEN team_role > 0 ELSE $8 = ANY(guests) END
                     ),
                     dropped_at = CASE WHEN $9 = 0 THEN $10 ELSE dropped_at END,
                     version = version + 1, changed_at = clock_timestamp()
                 FROM noted WHERE id = $7 AND NOT deleted RETURNING id
             )
             UPDATE sessions s SET version = version + 1, changed_at = clock_timestamp()
             FROM root WHERE s.root_id = root.id AND s.depth > 0 AND s.version > 0"
        );
        let query = audit::query(sql, deed).bind(root.0).bind(guest.map(|user| user.0));
        let query = query.bind(role.map_or(0, |role| role as i16)).bind(remuda_proto::now()).bind(DROPPED_FOR);
        query.execute(&self.pool).await?;
        Ok(())
    }
}
