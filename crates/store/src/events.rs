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

    pub async fn events_at(&self, session: SessionId, seqs: &[Seq]) -> Result<Vec<Vec<u8>>> {
        let query = sqlx::query_scalar("SELECT body FROM events WHERE session_id = $1 AND seq = ANY($2) ORDER BY seq");
        let seqs: Vec<i64> = seqs.iter().map(|seq| seq.0).collect();
        Ok(query.bind(session.0).bind(seqs).fetch_all(&self.pool).await?)
    }
}
