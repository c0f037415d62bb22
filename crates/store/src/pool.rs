//! The pool. That of sqlx waits for ever on a network that drops packets, pings after every statement, and takes its
//! connections in turn, so that a quiet node keeps all of them open and none of them warm.

use std::{
    io,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{
    StreamExt, TryFutureExt, TryStreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use parking_lot::Mutex;
use sqlx::{
    ConnectOptions, Connection, Either, Execute, Executor, PgConnection, Postgres, SqlStr,
    postgres::{PgConnectOptions, PgQueryResult, PgRow, PgStatement, PgTypeInfo},
};
use tokio::{sync::Semaphore, time::timeout};

use crate::connection::{CONNECT_TIMEOUT, is_transient};

const SIZE: usize = 8;
/// Long enough to copy or delete a log of millions of events.
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(60);
/// A connection that sat unused for longer is pinged first, so that a restart of Postgres fails no later call.
const TRUSTED_IDLE: Duration = Duration::from_millis(500);
const RETRY_PAUSE: Duration = Duration::from_millis(100);

#[derive(Debug, Clone)]
pub struct Pool {
    pub options: Arc<PgConnectOptions>,
    places: Arc<Semaphore>,
    /// Each with the end of its last statement, the newest last.
    idle: Arc<Mutex<Vec<(PgConnection, Instant)>>>,
}

impl Pool {
    pub fn new(options: PgConnectOptions) -> Self {
        Self { options: Arc::new(options), places: Arc::new(Semaphore::new(SIZE)), idle: Arc::default() }
    }

    async fn connection(&self) -> sqlx::Result<PgConnection> {
        let newest = self.idle.lock().pop();
        if let Some((mut connection, since)) = newest {
            if since.elapsed() < TRUSTED_IDLE
                || matches!(timeout(CONNECT_TIMEOUT / 2, connection.ping()).await, Ok(Ok(())))
            {
                return Ok(connection);
            }
            self.idle.lock().clear();
        }
        loop {
            match Box::pin(self.options.connect()).await {
                Err(error) if is_transient(&error) => tokio::time::sleep(RETRY_PAUSE).await,
                connected => return connected,
            }
        }
    }

    /// A connection is used again only if its statement was answered.
    async fn run<T>(&self, statement: impl AsyncFnOnce(&mut PgConnection) -> sqlx::Result<T>) -> sqlx::Result<T> {
        let acquire = async { (self.places.acquire().await, self.connection().await) };
        let (_place, connection) = timeout(CONNECT_TIMEOUT, acquire).await.map_err(|_| sqlx::Error::PoolTimedOut)?;
        let mut connection = connection?;
        let answer = timeout(STATEMENT_TIMEOUT, statement(&mut connection)).await;
        let answer = answer.map_err(|_| io::Error::from(io::ErrorKind::TimedOut))?;
        match &answer {
            // The others have most likely failed too.
            Err(error) if is_transient(error) => self.idle.lock().clear(),
            _ => self.idle.lock().push((connection, Instant::now())),
        }
        answer
    }
}

impl<'p> Executor<'p> for &'p Pool {
    type Database = Postgres;

    fn fetch_many<'e, 'q: 'e, E>(self, query: E) -> BoxStream<'e, sqlx::Result<Either<PgQueryResult, PgRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        let all = self.run(async |connection| connection.fetch_many(query).try_collect::<Vec<_>>().await);
        all.map_ok(|all| stream::iter(all).map(Ok)).try_flatten_stream().boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, sqlx::Result<Option<PgRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        Box::pin(self.run(async |connection| connection.fetch_optional(query).await))
    }

    fn prepare_with<'e>(self, sql: SqlStr, parameters: &'e [PgTypeInfo]) -> BoxFuture<'e, sqlx::Result<PgStatement>>
    where
        'p: 'e,
    {
        Box::pin(self.run(async |connection| connection.prepare_with(sql, parameters).await))
    }
}
