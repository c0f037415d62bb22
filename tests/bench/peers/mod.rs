//! The programs that Remuda is compared with. `./bench` installs them.

mod brokers;
mod dsh;

pub use brokers::Broker;
pub use dsh::Dsh;

/// `NO_PEERS` measures Remuda alone.
pub fn wanted() -> bool {
    std::env::var_os("NO_PEERS").is_none()
}
