//! Sessions as files: dsh's logs and ZIPs, and Markdown. Nothing here touches a database or the network.

mod authors;
mod closing;
pub mod layout;
mod lines;
mod log;
pub mod markdown;
mod order;
mod upload;

pub use log::{Entry, LogReader};
pub use upload::{Item, Upload};
