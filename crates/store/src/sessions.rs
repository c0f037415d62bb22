//! A session's row: who may reach it, and which node owns it.

use std::collections::HashMap;

use remuda_proto::{
    CallKey, CheckpointId, Epoch, Member, NodeId, Seq, SessionId, Target, TenantId, UserId,
    calls::SessionRole,
    events::{FORMAT_VERSION, Header},
};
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

/// What an owner needs in order to load a session.
pub struct Stored {
    pub header: Header,
    pub root: SessionId,
    /// The person who owns it.
    pub holder: Member,
    pub models_version: i64,
    pub cursor: Seq,
    pub checkpoint: Option<(Seq, Vec<u8>)>,
    /// Some owner has committed to it. A fork's copied events do not count.
    pub listed: bool,
    /// The generation and id of the files' newest checkpoint.
    pub files: Option<(i64, CheckpointId)>,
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
    /// Makes a root session with an empty log, or finds the one that `key` made before.
    pub async fn create_session(
        &self,
        holder: Member,
        key: CallKey,
        forked_from: Option<SessionId>,
    ) -> Result<SessionId> {
        let query = sqlx::query_scalar(
            "INSERT INTO sessions (id, root_id, tenant_id, holder_id, create_key, created_at, updated_at, parent_id)
             VALUES ($1, $1, $2, $3, $4, $5, $5, $6)
             ON CONFLICT (tenant_id, create_key) DO UPDATE SET create_key = excluded.create_key RETURNING id",
        );
        let query = query.bind(SessionId::fresh().0).bind(holder.tenant.0).bind(holder.user.0).bind(key.0);
        let query = query.bind(remuda_proto::now()).bind(forked_from.map(|source| source.0));
        Ok(SessionId(query.fetch_one(&self.pool).await?))
    }

    /// Makes a subagent's row, unless it is there.
    pub async fn create_child(&self, parent: SessionId, child: SessionId) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO sessions (id, create_key, parent_id, root_id, tenant_id, holder_id, depth, archived, created_at, updated_at)
             SELECT $2, $2, id, root_id, tenant_id, holder_id, depth + 1, archived, $3, $3 FROM sessions WHERE id = $1 AND NOT deleted
             ON CONFLICT DO NOTHING",
        );
        query.bind(parent.0).bind(child.0).bind(remuda_proto::now()).execute(&self.pool).await?;
        Ok(())
    }

    /// Copies a log's start into a fork that is still empty, all at once.
    pub async fn seed(
        &self,
        fork: SessionId,
        source: SessionId,
        through: Seq,
        files: Option<CheckpointId>,
    ) -> Result<()> {
        let query = sqlx::query(
            "WITH fork AS (
                 UPDATE sessions SET next_seq = $3 + 1
                 WHERE id = $1 AND next_seq = 0 AND EXISTS (SELECT FROM events WHERE session_id = $2 AND seq = $3)
                 RETURNING id
             ), log AS (
                 INSERT INTO events SELECT id, seq, landmark, body FROM fork, events WHERE session_id = $2 AND seq <= $3
             ), terms AS (
                 INSERT INTO search_terms SELECT id, seq, terms FROM fork, search_terms WHERE session_id = $2 AND seq <= $3
             )
             INSERT INTO workspaces SELECT id, 1, $4 FROM fork WHERE $4 IS NOT NULL",
        );
        query.bind(fork.0).bind(source.0).bind(through.0).bind(files.map(|id| id.0)).execute(&self.pool).await?;
        Ok(())
    }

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

    pub async fn load(&self, session: SessionId) -> Result<Option<Stored>> {
        #[derive(sqlx::FromRow)]
        struct Row {
            root_id: Uuid,
            tenant_id: Uuid,
            holder_id: Uuid,
            parent_id: Option<Uuid>,
            depth: i32,
            created_at: i64,
            next_seq: i64,
            seq: Option<i64>,
            state: Option<Vec<u8>>,
            version: i64,
            models_version: i64,
            generation: Option<i64>,
            checkpoint: Option<Uuid>,
        }
        let query = sqlx::query_as(
            "SELECT s.root_id, s.tenant_id, s.holder_id, s.parent_id, s.depth, s.created_at, s.next_seq, c.seq, c.state,
                    s.version, w.generation, w.checkpoint, t.models_version
             FROM sessions s
             JOIN tenants t ON t.id = s.tenant_id
             LEFT JOIN checkpoints c ON c.session_id = s.id
             LEFT JOIN workspaces w ON w.root_id = s.root_id
             WHERE s.id = $1",
        );
        Ok(query.bind(session.0).fetch_optional(&self.pool).await?.map(|row: Row| Stored {
            header: Header {
                version: FORMAT_VERSION,
                id: session.to_string(),
                created_at: row.created_at,
                cwd: None,
                is_seeded: row.parent_id.is_some() && row.depth == 0,
                delegation_depth: row.depth.unsigned_abs(),
                parent_session: row.parent_id.map(|id| id.to_string()),
                origin: (row.depth > 0).then(|| "subagent".to_owned()),
            },
            holder: Member { tenant: TenantId(row.tenant_id), user: UserId(row.holder_id) },
            root: SessionId(row.root_id),
            models_version: row.models_version,
            cursor: Seq(row.next_seq).previous(),
            checkpoint: row.seq.map(Seq).zip(row.state),
            listed: row.version > 0,
            files: row.generation.zip(row.checkpoint.map(CheckpointId)),
        }))
    }

    /// What the call answered the first time.
    pub async fn call_result(&self, session: SessionId, key: CallKey) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query_scalar("SELECT result FROM calls WHERE session_id = $1 AND key = $2");
        Ok(query.bind(session.0).bind(key.0).fetch_optional(&self.pool).await?)
    }
}
