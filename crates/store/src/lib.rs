//! All of Remuda's SQL. Every operation but a migration is one statement, so a frozen process holds no lock and a
//! pooler in transaction mode works.

pub mod accounts;
mod connection;
mod deletion;
pub mod events;
pub mod git_credentials;
pub mod listing;
pub mod nodes;
mod pool;
mod schema;
pub mod search;
pub mod sessions;
pub mod writer;

pub use connection::{Error, Result, Store};
