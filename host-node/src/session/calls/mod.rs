//! The calls that change a session. Each checks first and stages afterwards.

mod answers;
mod commands;
mod queue;
mod settings;

pub use commands::COMMANDS;
pub use queue::Content;
