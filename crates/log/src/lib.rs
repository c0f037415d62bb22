//! Everything that is computed from a session's events. No I/O and no clock: the same log gives the same answers on
//! any node, which is why recovery needs no path of its own.

pub mod compaction;
pub mod next;
pub mod packing;
pub mod paging;
pub mod projections;
pub mod reply;
mod state;
#[cfg(test)]
mod testing;

pub use state::State;
