//! A private Postgres and Redis as child processes, for `remuda up` and for tests. Both listen on loopback, ask for a
//! password, and end when the process that started them does.

mod postgres;
mod redis;
mod server;

pub use postgres::Postgres;
pub use redis::Redis;
pub use server::{Server, free_port};
