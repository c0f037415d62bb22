//! Makes and loads sessions.

use remuda_proto::{
    CallKey, CheckpointId, Member, Seq, SessionId, TenantId, UserId,
    events::{FORMAT_VERSION, Header},
};
use uuid::Uuid;

use crate::{Result, Store};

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
