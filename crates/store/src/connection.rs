//! Connections to Postgres, and what their failures mean.

use std::{sync::Arc, time::Duration};

use sqlx::{ConnectOptions, PgConnection, postgres::PgConnectOptions};
use uuid::Uuid;

use crate::{accounts::CredentialRow, lookup::Lookup, ownership::PlaceRow, pool::Pool};

pub(crate) const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Postgres: {0}")]
    Sql(sqlx::Error),
    #[error("Postgres did not answer in time")]
    Timeout,
    #[error("the database has schema {found} and this version needs {needed}: run `remuda migrate`")]
    SchemaBehind { found: i32, needed: i32 },
    #[error("the database has schema {found}, and this version knows only up to {known}: run a newer Remuda")]
    SchemaAhead { found: i32, known: i32 },
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Sql(error)
    }
}

pub(crate) fn is_transient(error: &sqlx::Error) -> bool {
    use sqlx::Error::{Database, Io, PoolTimedOut, Protocol, Tls};
    match error {
        // The classes: connection, read-only standby, rollback, resources, shutdown, I/O.
        Database(error) => error
            .code()
            .is_some_and(|code| ["08", "25", "40", "53", "57", "58"].iter().any(|class| code.starts_with(class))),
        error => matches!(error, Io(_) | Tls(_) | Protocol(_) | PoolTimedOut),
    }
}

impl Error {
    /// Whether the same statement may work later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Sql(error) => is_transient(error),
            Self::Timeout => true,
            Self::SchemaBehind { .. } | Self::SchemaAhead { .. } => false,
        }
    }
}

/// The one place where a failure of the database becomes a caller's error, and so where it is logged.
impl From<Error> for remuda_proto::Error {
    fn from(error: Error) -> Self {
        if error.is_transient() {
            tracing::debug!(%error, "a call found the database unavailable");
            Self::unavailable()
        } else {
            tracing::error!(%error, "a statement failed");
            Self::internal()
        }
    }
}

#[derive(Clone)]
pub struct Store {
    pub(crate) pool: Pool,
    pub(crate) credentials: Arc<Lookup<[u8; 32], CredentialRow>>,
    pub(crate) places: Arc<Lookup<Uuid, PlaceRow>>,
}

impl Store {
    /// Connects once, so that a wrong URL fails now and with its cause.
    pub async fn connect(url: &str) -> Result<Self> {
        let options = url.parse::<PgConnectOptions>()?.disable_statement_logging();
        // PgBouncer refuses start-up parameters that it does not know.
        let options = options.extra_float_digits(None).application_name("remuda");
        Dedicated::new(options.clone()).get().await?;
        Ok(Self { pool: Pool::new(options), credentials: Arc::default(), places: Arc::default() })
    }

    pub(crate) fn dedicated(&self) -> Dedicated {
        Dedicated::new(self.pool.options.as_ref().clone())
    }
}

/// A connection outside the pool, for work that must not wait behind other statements.
pub(crate) struct Dedicated {
    options: PgConnectOptions,
    connection: Option<PgConnection>,
}

impl Dedicated {
    fn new(options: PgConnectOptions) -> Self {
        Self { options, connection: None }
    }

    /// Takes the connection. It comes back through `keep`, so one that failed or timed out is never used again.
    pub async fn get(&mut self) -> Result<PgConnection> {
        self.get_within(CONNECT_TIMEOUT).await
    }

    pub async fn get_within(&mut self, patience: Duration) -> Result<PgConnection> {
        match self.connection.take() {
            Some(connection) => Ok(connection),
            None => within(patience, self.options.connect()).await,
        }
    }

    pub fn keep(&mut self, connection: PgConnection) {
        self.connection = Some(connection);
    }
}

pub(crate) async fn within<T>(limit: Duration, work: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    Ok(tokio::time::timeout(limit, work).await.map_err(|_| Error::Timeout)??)
}
