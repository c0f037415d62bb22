//! Where the workspace came from, and its checkpoints as this session has seen them.

use remuda_proto::{
    CheckpointId,
    events::{Body, Event},
    projections::{WorkspaceInfo, WorkspaceStatus},
};
use serde::{Deserialize, Serialize};

use super::{Projection, View};

#[derive(Default, Serialize, Deserialize)]
pub struct Files {
    pub info: WorkspaceInfo,
    pub checkpoint: Option<CheckpointId>,
    /// The checkpoint when the newest turn's first step began.
    pub at_turn_start: Option<CheckpointId>,
    /// The clone failed since the newest turn began, so that turn does not try again.
    pub failed_this_turn: bool,
    /// For an imported session, where its files were.
    pub imported_from: Option<String>,
}

impl Projection for Files {
    const KEY: &'static str = "workspace";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        if let Body::Imported(imported) = &event.body {
            *self = Self { imported_from: Some(imported.cwd.clone().unwrap_or_default()), ..Self::default() };
            return true;
        }
        let info = &mut self.info;
        let before = (info.status, info.version);
        match &event.body {
            Body::WorkspaceRequested(repository) => {
                (info.repository, info.status, info.reason) =
                    (Some(repository.clone()), WorkspaceStatus::Cloning, None);
            }
            Body::WorkspaceCloned(cloned) => {
                (info.commit, info.status, info.reason) = (cloned.commit.clone(), WorkspaceStatus::Ready, None)
            }
            Body::WorkspaceCloneFailed(notice) => {
                (info.status, info.reason, self.failed_this_turn) =
                    (WorkspaceStatus::CloneFailed, Some(notice.message.clone()), true);
            }
            Body::WorkspaceWaiting(notice) if info.status == WorkspaceStatus::Ready => {
                (info.status, info.reason) = (WorkspaceStatus::Waiting, Some(notice.message.clone()));
            }
            Body::WorkspaceSaved(saved) => (self.checkpoint, info.version) = (Some(saved.checkpoint), info.version + 1),
            Body::TurnStart(_) => self.failed_this_turn = false,
            Body::StepStart(start) if start.step == 1 => self.at_turn_start = self.checkpoint,
            _ => {}
        }
        use Body::{JobSettled, StepStart, ToolResult, ToolStarted, TurnEnd, WorkspaceSaved};
        let went_on = matches!(
            event.body,
            WorkspaceSaved(_) | ToolStarted(_) | ToolResult(_) | JobSettled(_) | StepStart(_) | TurnEnd(_)
        );
        if went_on && info.status == WorkspaceStatus::Waiting {
            (info.status, info.reason) = (WorkspaceStatus::Ready, None);
        }
        before != (info.status, info.version)
    }

    fn view(&self) -> Option<View> {
        View::of(&self.info)
    }
}
