//! Reading a log.

use std::ops::RangeInclusive;

use remuda_proto::{Seq, SessionId, events::Landmark};

use crate::{Result, Store};

impl Store {
    /// Up to `limit` events at or before `through`, newest first, each with its size and without its body.
    pub async fn outline(&self, session: SessionId, through: Seq, limit: u32) -> Result<Vec<(Seq, Landmark, usize)>> {
        let query = sqlx::query_as(
            "SELECT seq, landmark, octet_length(body) FROM events
             WHERE session_id = $1 AND seq <= $2 ORDER BY seq DESC LIMIT $3",
        );
        let rows: Vec<(i64, i16, i32)> =
            query.bind(session.0).bind(through.0).bind(i64::from(limit)).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(seq, mark, bytes)| (Seq(seq), Landmark::from_stored(mark), bytes as usize)).collect())
    }

    pub async fn events(&self, session: SessionId, range: RangeInclusive<Seq>) -> Result<Vec<Vec<u8>>> {
        let query =
            sqlx::query_scalar("SELECT body FROM events WHERE session_id = $1 AND seq BETWEEN $2 AND $3 ORDER BY seq");
        Ok(query.bind(session.0).bind(range.start().0).bind(range.end().0).fetch_all(&self.pool).await?)
    }

    /// The newest event with this landmark, at or before `through`.
    pub async fn last_marked(
        &self,
        session: SessionId,
        landmark: Landmark,
        through: Seq,
    ) -> Result<Option<(Seq, Vec<u8>)>> {
        let query = sqlx::query_as(
            "SELECT seq, body FROM events WHERE session_id = $1 AND seq <= $2 AND landmark = $3 ORDER BY seq DESC LIMIT 1",
        );
        let query = query.bind(session.0).bind(through.0).bind(landmark as i16);
        Ok(query.fetch_optional(&self.pool).await?.map(|(seq, body)| (Seq(seq), body)))
    }

    /// Every event with this landmark: the session's own, and its subagents' if `family` is set.
    pub async fn marked(&self, session: SessionId, landmark: Landmark, family: bool) -> Result<Vec<Vec<u8>>> {
        let query = sqlx::query_scalar(
            "SELECT body FROM events WHERE landmark = $2
             AND session_id = ANY($1 || ARRAY(SELECT id FROM sessions WHERE $3 AND root_id = $1 AND depth > 0))",
        );
        Ok(query.bind(session.0).bind(landmark as i16).bind(family).fetch_all(&self.pool).await?)
    }

    pub async fn has_events(&self, session: SessionId) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT EXISTS (SELECT FROM events WHERE session_id = $1)");
        Ok(query.bind(session.0).fetch_one(&self.pool).await?)
    }

    pub async fn events_at(&self, session: SessionId, seqs: &[Seq]) -> Result<Vec<Vec<u8>>> {
        let query = sqlx::query_scalar("SELECT body FROM events WHERE session_id = $1 AND seq = ANY($2) ORDER BY seq");
        let seqs: Vec<i64> = seqs.iter().map(|seq| seq.0).collect();
        Ok(query.bind(session.0).bind(seqs).fetch_all(&self.pool).await?)
    }
}
