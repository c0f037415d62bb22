//! What a root session and its subagents share while this node owns them.

use std::{collections::BTreeSet, sync::Arc};

use parking_lot::Mutex;
use remuda_proto::{UserId, events::Permission};
use remuda_workspace::{Head, Workspace};
use tokio::sync::watch;

/// What the root's log says that subagents must obey too.
#[derive(Clone, Default)]
pub struct Rules {
    pub permission: Permission,
    pub repository: Option<String>,
    pub speaker: Option<UserId>,
    pub allowed_hosts: BTreeSet<String>,
}

#[derive(Clone, Copy, Default)]
struct Work {
    steps: u32,
    jobs: u32,
}

#[derive(Default)]
pub struct Family {
    /// Set once the root has been loaded.
    rules: Mutex<Option<Rules>>,
    /// The newest checkpoint that is stored. It may not be committed yet.
    head: Mutex<Option<Head>>,
    pub(super) workspace: tokio::sync::Mutex<Option<Arc<Workspace>>>,
    work: watch::Sender<Work>,
}

/// A model call or a tool that a handover would cut short.
pub struct Busy(watch::Sender<Work>);
pub struct HasJob(watch::Sender<Work>);

impl Family {
    pub fn knows_rules(&self) -> bool {
        self.rules.lock().is_some()
    }

    pub fn rules(&self) -> Rules {
        self.rules.lock().clone().unwrap_or_else(|| Rules { permission: Permission::ReadOnly, ..Rules::default() })
    }

    pub fn set_rules(&self, rules: Rules) {
        *self.rules.lock() = Some(rules);
    }

    pub fn head(&self) -> Option<Head> {
        *self.head.lock()
    }

    pub fn advance(&self, newer: Option<Head>) {
        let mut head = self.head.lock();
        *head = head.iter().copied().chain(newer).max_by_key(|head| head.generation);
    }

    /// Frees the workspace's memory unless somebody is using it.
    pub fn close_workspace(&self) {
        if let Ok(mut open) = self.workspace.try_lock() {
            open.take_if(|workspace| Arc::strong_count(workspace) == 1);
        }
    }

    pub fn busy(&self) -> Busy {
        self.work.send_modify(|work| work.steps += 1);
        Busy(self.work.clone())
    }

    pub fn job(&self) -> HasJob {
        self.work.send_modify(|work| work.jobs += 1);
        HasJob(self.work.clone())
    }

    pub fn has_jobs(&self) -> bool {
        self.work.borrow().jobs > 0
    }

    pub fn is_quiet(&self) -> bool {
        self.work.borrow().steps == 0
    }

    pub async fn quiet(&self) {
        let _ = self.work.subscribe().wait_for(|work| work.steps == 0).await;
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.send_modify(|work| work.steps -= 1);
    }
}

impl Drop for HasJob {
    fn drop(&mut self) {
        self.0.send_modify(|work| work.jobs -= 1);
    }
}
