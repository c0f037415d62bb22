//! The log's side of the workspace: the clone, and the checkpoints that go with results.

use std::{path::PathBuf, sync::Arc};

use remuda_egress::Egress;
use remuda_proto::{events::*, projections::WorkspaceStatus};

use super::{Session, briefing::injected, errand::Errand, tools::Asker};

const NAMED_CACHES: usize = 20;

impl Session {
    /// Logs the family's newest checkpoint if this session has not. It is committed with whatever is staged next.
    pub fn note_files(&mut self) {
        if let Some(head) = self.lease.family.head().filter(|head| Some(head.checkpoint) != self.state.files.checkpoint)
        {
            self.stage(Body::WorkspaceSaved(WorkspaceSaved { checkpoint: head.checkpoint }));
            self.staged.files = Some((head.generation, head.checkpoint));
        }
    }

    pub(super) fn note_changes(&mut self) {
        self.note_files();
        let (from, to, step) =
            (self.state.files.at_turn_start, self.state.files.checkpoint, self.state.turn.step_ref());
        if from != to && step.step > 0 {
            self.stage(Body::WorkspaceChanges(WorkspaceChanges { turn: step.turn, from, to }));
        }
    }

    pub fn workspace_info(&self) -> remuda_proto::projections::WorkspaceInfo {
        self.state.files.info.clone()
    }

    pub(super) fn drive_clone(&mut self) {
        let info = &self.state.files.info;
        if info.status != WorkspaceStatus::Cloning || self.cloning.is_some() || self.node.draining.is_cancelled() {
            return;
        }
        let reference = info.repository.as_ref().and_then(|repository| repository.reference.clone());
        self.cloning = Some(self.send_on(async |errand| {
            let cloned = clone(&errand, reference).await;
            let report = |session: &mut Session| {
                session.cloning = None;
                session.note_files();
                session.stage(match cloned {
                    Ok(commit) => Body::WorkspaceCloned(WorkspaceCloned { commit }),
                    Err(message) => Body::WorkspaceCloneFailed(Notice { message }),
                });
            };
            errand.act(report).await;
        }));
    }

    pub(super) fn report_lost_caches(&mut self, lost: &[PathBuf]) {
        let paths: Vec<_> = lost.iter().take(NAMED_CACHES).map(|path| path.to_string_lossy()).collect();
        let text = format!(
            "This session's files were restored on another machine. Your home directory and /tmp are empty, and these \
             caches are missing; rebuild them when you need them:\n{}",
            paths.join("\n")
        );
        self.enqueue(InboxList::NextStep, injected("workspace-restored", "Caches are missing after a restore", &text));
    }
}

async fn clone(errand: &Errand, reference: Option<String>) -> Result<Option<String>, String> {
    // The repository is known to the family once its event is committed.
    errand.act(|_| ()).await;
    let (workspace, remote) =
        (errand.workspace().await?, errand.remote(errand.holder).await?.ok_or("no repository is set")?);
    let _permit = errand.node.commands.take(errand.holder).await;
    let egress = Egress::new(Arc::clone(&errand.node.guard), Asker::new(errand, "clone", "git clone"));
    let commit = workspace.clone_repository(remote, reference.as_deref(), egress, &errand.stop).await?;
    errand.save(&workspace).await.map(|()| commit)
}
