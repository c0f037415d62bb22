//! Where a session is: which node owns it, and who may reach it there.

use std::collections::HashMap;

use remuda_proto::{Epoch, Member, NodeId, SessionId, Target, calls::SessionRole};
use uuid::Uuid;

use crate::{
    Result, Store,
    shares::{Audience, audience_columns},
};

/// Where a session is.
#[derive(Debug, Clone, Copy)]
pub struct Located {
    pub target: Target,
    /// Its owner, if that node is alive.
    pub owner: Option<NodeId>,
}

/// `r` is the root's row.
macro_rules! select_located {
    ($($more:expr),*) => {
        concat!(
            "SELECT s.id, s.root_id, n.id AS node_id",
            $($more,)*
            " FROM sessions s
              JOIN sessions r ON r.id = s.root_id
              LEFT JOIN nodes n ON n.id = r.owner_id
              WHERE NOT r.deleted AND "
        )
    };
}

#[derive(Clone, sqlx::FromRow)]
pub(crate) struct PlaceRow {
    id: Uuid,
    root_id: Uuid,
    tenant_id: Uuid,
    node_id: Option<Uuid>,
    #[sqlx(flatten)]
    audience: Audience,
}

fn located((session, root, owner): (Uuid, Uuid, Option<Uuid>)) -> Located {
    Located { target: Target { session: SessionId(session), root: SessionId(root) }, owner: owner.map(NodeId) }
}

impl Store {
    /// `OFFSET 0` keeps the plan that suits one session, for any number of them.
    async fn place_rows(&self, ids: Vec<Uuid>) -> Result<HashMap<Uuid, PlaceRow>> {
        let query = sqlx::query_as(concat!(
            "SELECT found.* FROM unnest((SELECT $1::uuid[])) AS wanted (id), LATERAL (",
            select_located!(", s.tenant_id, ", audience_columns!()),
            "s.id = wanted.id OFFSET 0) found"
        ));
        let rows: Vec<PlaceRow> = query.bind(ids).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|row| (row.id, row)).collect())
    }

    /// The session, if `member` may see it.
    pub async fn find_visible(&self, member: Member, session: SessionId) -> Result<Option<(Located, SessionRole)>> {
        let row = self.places.get(session.0, |ids| self.place_rows(ids)).await?;
        let row = row.filter(|row| row.tenant_id == member.tenant.0);
        Ok(row.and_then(|row| Some((located((row.id, row.root_id, row.node_id)), row.audience.role(member.user)?))))
    }

    pub async fn locate(&self, session: SessionId) -> Result<Option<Located>> {
        let query = sqlx::query_as(concat!(select_located!(), "s.id = $1")).bind(session.0);
        Ok(query.fetch_optional(&self.pool).await?.map(located))
    }

    /// The sessions that need work and are `node`'s own or nobody's.
    pub async fn with_work(&self, node: NodeId) -> Result<Vec<Located>> {
        let query = sqlx::query_as(concat!(select_located!(), "s.needs_work AND (n.id IS NULL OR n.id = $1)"));
        Ok(query.bind(node.0).fetch_all(&self.pool).await?.into_iter().map(located).collect())
    }

    /// Makes `node` the owner, unless another live node is or `node` itself was given up.
    pub async fn claim(&self, root: SessionId, node: NodeId) -> Result<Option<Epoch>> {
        // The owner that was seen to be dead must still be the owner once the row is locked: a node that claimed
        // meanwhile may be too new for this statement's snapshot.
        let query = sqlx::query_scalar(
            "UPDATE sessions s SET owner_id = $2, epoch = s.epoch + 1
             FROM sessions seen
             WHERE s.id = $1 AND seen.id = $1 AND NOT s.deleted AND s.owner_id IS NOT DISTINCT FROM seen.owner_id
               AND EXISTS (SELECT FROM nodes WHERE id = $2)
               AND NOT EXISTS (SELECT FROM nodes WHERE id = seen.owner_id AND id <> $2)
             RETURNING s.epoch",
        );
        Ok(query.bind(root.0).bind(node.0).fetch_optional(&self.pool).await?.map(Epoch))
    }

    pub async fn release(&self, root: SessionId, epoch: Epoch) -> Result<()> {
        let query = sqlx::query("UPDATE sessions SET owner_id = NULL WHERE id = $1 AND epoch = $2");
        query.bind(root.0).bind(epoch.0).execute(&self.pool).await?;
        Ok(())
    }
}
