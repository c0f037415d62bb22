//! Migrations. They serialize on a table lock, because a pooler cannot carry the advisory lock that sqlx would take.

use sqlx::PgExecutor;

use crate::{Error, Result, Store};

struct Migration {
    sql: &'static str,
    /// The oldest schema whose binaries can still run once this is applied.
    serves_from: i32,
}

const MIGRATIONS: &[Migration] = &[Migration { sql: include_str!("../migrations/0001_initial.sql"), serves_from: 1 }];
const LATEST: i32 = MIGRATIONS.len() as i32;

impl Store {
    /// Brings the schema up to date, and returns its version.
    pub async fn migrate(&self) -> Result<i32> {
        let create = || {
            sqlx::raw_sql(
                "CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY, serves_from integer NOT NULL)",
            )
        };
        // `IF NOT EXISTS` fails when it loses a race, and then the table is there.
        if create().execute(&self.pool).await.is_err() {
            create().execute(&self.pool).await?;
        }
        let mut connection = self.dedicated().get().await?;
        let mut transaction = sqlx::Connection::begin(&mut connection).await?;
        sqlx::raw_sql("LOCK TABLE migrations IN EXCLUSIVE MODE").execute(&mut *transaction).await?;
        let found = version(&mut *transaction).await?;
        for (version, migration) in (1..).zip(MIGRATIONS).skip(found as usize) {
            sqlx::raw_sql(migration.sql).execute(&mut *transaction).await?;
            let applied = sqlx::query("INSERT INTO migrations VALUES ($1, $2)").bind::<i32>(version);
            applied.bind(migration.serves_from).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        Ok(found.max(LATEST))
    }

    pub async fn check_schema(&self) -> Result<()> {
        let migrated = sqlx::query_scalar("SELECT to_regclass('migrations') IS NOT NULL").fetch_one(&self.pool).await?;
        match if migrated { version(&self.pool).await? } else { 0 } {
            LATEST.. => Ok(()),
            found => Err(Error::SchemaBehind { found, needed: LATEST }),
        }
    }
}

async fn version(executor: impl PgExecutor<'_>) -> Result<i32> {
    let query = sqlx::query_as("SELECT coalesce(max(version), 0), coalesce(max(serves_from), 0) FROM migrations");
    match query.fetch_one(executor).await? {
        (found, serves_from) if LATEST < serves_from => Err(Error::SchemaAhead { found, known: LATEST }),
        (found, _) => Ok(found),
    }
}
