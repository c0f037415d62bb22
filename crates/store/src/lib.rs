//! All of Remuda's SQL. Every operation but a migration is one statement, so a frozen process holds no lock and a
//! pooler in transaction mode works.

pub mod accounts;
pub mod audit;
mod connection;
pub mod credentials;
mod deletion;
pub mod events;
mod git_credentials;
pub mod identities;
mod imports;
pub mod listing;
mod lookup;
pub mod members;
pub mod nodes;
mod operator;
pub mod ownership;
mod pool;
pub mod providers;
mod schema;
pub mod search;
pub mod sessions;
pub mod shares;
mod tenants;
pub mod usage;
mod vault;
pub mod writer;

pub use connection::{Error, Result, Store};
pub use vault::Vault;

/// A timestamp column in Unix milliseconds.
macro_rules! millis {
    ($column:literal) => {
        concat!("(extract(epoch FROM ", $column, ") * 1000)::int8")
    };
}
pub(crate) use millis;

/// Counts are unsigned on the wire and signed in Postgres.
fn signed(count: u64) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}
