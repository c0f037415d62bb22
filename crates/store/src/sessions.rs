//! A session's row: who may reach it, and which node owns it.

use remuda_proto::{
    CallKey, Epoch, NodeId, Seq, SessionId, Target, TenantId, UserId,
    events::{FORMAT_VERSION, Header},
};
use uuid::Uuid;

use crate::{Result, Store, accounts::Member};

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
    pub creator: Member,
    pub cursor: Seq,
    pub checkpoint: Option<(Seq, Vec<u8>)>,
}

macro_rules! select_located {
    () => {
        "SELECT s.id, s.root_id, n.id FROM sessions s
         JOIN sessions root ON root.id = s.root_id
         LEFT JOIN nodes n ON n.id = root.owner_id "
    };
}

fn located((session, root, owner): (Uuid, Uuid, Option<Uuid>)) -> Located {
    Located { target: Target { session: SessionId(session), root: SessionId(root) }, owner: owner.map(NodeId) }
}

impl Store {
    /// Makes a root session with an empty log, or finds the one that `key` made before.
    pub async fn create_session(&self, creator: Member, key: CallKey) -> Result<SessionId> {
        let query = sqlx::query_scalar(
            "INSERT INTO sessions (id, root_id, tenant_id, creator_id, create_key, created_at, updated_at)
             VALUES ($1, $1, $2, $3, $4, $5, $5)
             ON CONFLICT (tenant_id, create_key) DO UPDATE SET create_key = excluded.create_key RETURNING id",
        );
        let query = query.bind(SessionId::fresh().0).bind(creator.tenant.0).bind(creator.user.0).bind(key.0);
        Ok(SessionId(query.bind(remuda_proto::now()).fetch_one(&self.pool).await?))
    }

    /// The session, if `member` may see it.
    pub async fn find_visible(&self, member: Member, session: SessionId) -> Result<Option<Located>> {
        let query =
            sqlx::query_as(concat!(select_located!(), "WHERE s.id = $1 AND s.tenant_id = $2 AND s.creator_id = $3"));
        let query = query.bind(session.0).bind(member.tenant.0).bind(member.user.0);
        Ok(query.fetch_optional(&self.pool).await?.map(located))
    }

    pub async fn locate(&self, session: SessionId) -> Result<Option<Located>> {
        let query = sqlx::query_as(concat!(select_located!(), "WHERE s.id = $1")).bind(session.0);
        Ok(query.fetch_optional(&self.pool).await?.map(located))
    }

    /// The sessions that need work and are `node`'s own or nobody's.
    pub async fn with_work(&self, node: NodeId) -> Result<Vec<Located>> {
        let query = sqlx::query_as(concat!(select_located!(), "WHERE s.needs_work AND (n.id IS NULL OR n.id = $1)"));
        Ok(query.bind(node.0).fetch_all(&self.pool).await?.into_iter().map(located).collect())
    }

    /// Makes `node` the owner, unless another live node is or `node` itself was given up.
    pub async fn claim(&self, root: SessionId, node: NodeId) -> Result<Option<Epoch>> {
        // The owner that was seen to be dead must still be the owner once the row is locked: a node that claimed
        // meanwhile may be too new for this statement's snapshot.
        let query = sqlx::query_scalar(
            "UPDATE sessions s SET owner_id = $2, epoch = s.epoch + 1
             FROM sessions seen
             WHERE s.id = $1 AND seen.id = $1 AND s.owner_id IS NOT DISTINCT FROM seen.owner_id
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
            tenant_id: Uuid,
            creator_id: Uuid,
            parent_id: Option<Uuid>,
            depth: i32,
            created_at: i64,
            next_seq: i64,
            seq: Option<i64>,
            state: Option<Vec<u8>>,
        }
        let query = sqlx::query_as(
            "SELECT s.tenant_id, s.creator_id, s.parent_id, s.depth, s.created_at, s.next_seq, c.seq, c.state
             FROM sessions s LEFT JOIN checkpoints c ON c.session_id = s.id WHERE s.id = $1",
        );
        Ok(query.bind(session.0).fetch_optional(&self.pool).await?.map(|row: Row| Stored {
            header: Header {
                version: FORMAT_VERSION,
                id: session.to_string(),
                created_at: row.created_at,
                cwd: None,
                is_seeded: false,
                delegation_depth: row.depth.unsigned_abs(),
                parent_session: row.parent_id.map(|id| id.to_string()),
                origin: (row.depth > 0).then(|| "subagent".to_owned()),
            },
            creator: Member { tenant: TenantId(row.tenant_id), user: UserId(row.creator_id) },
            cursor: Seq(row.next_seq).previous(),
            checkpoint: row.seq.map(Seq).zip(row.state),
        }))
    }

    /// What the call answered the first time.
    pub async fn call_result(&self, session: SessionId, key: CallKey) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query_scalar("SELECT result FROM calls WHERE session_id = $1 AND key = $2");
        Ok(query.bind(session.0).bind(key.0).fetch_optional(&self.pool).await?)
    }
}
