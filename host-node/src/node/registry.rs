//! The sessions that are loaded on this node.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use parking_lot::Mutex;
use remuda_proto::{SessionId, Target};

use super::Node;
use crate::session::{self, Handle};

#[derive(Default)]
pub struct Registry {
    loaded: Mutex<HashMap<SessionId, Handle>>,
    running: Arc<AtomicU32>,
}

/// Counts one session as having a turn running.
pub struct Running(Arc<AtomicU32>);

impl Registry {
    /// Starts the session's actor if it has none. The actor claims and loads it, and ends if it cannot.
    pub fn open(&self, node: &Arc<Node>, target: Target) -> Handle {
        let mut loaded = self.loaded.lock();
        let handle = loaded.entry(target.session).or_insert_with(|| session::spawn(node.clone(), target)).clone();
        metrics::gauge!("remuda_sessions_loaded").set(loaded.len() as f64);
        handle
    }

    pub fn remove(&self, session: SessionId) {
        let mut loaded = self.loaded.lock();
        loaded.remove(&session);
        metrics::gauge!("remuda_sessions_loaded").set(loaded.len() as f64);
    }

    pub fn running(&self) -> u32 {
        self.running.load(Ordering::Relaxed)
    }

    pub fn count_running(&self) -> Running {
        self.running.fetch_add(1, Ordering::Relaxed);
        metrics::gauge!("remuda_turns_running").increment(1);
        Running(self.running.clone())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
        metrics::gauge!("remuda_turns_running").decrement(1);
    }
}
