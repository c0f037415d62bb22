//! People's calls about a workspace.

use std::{io, path::Path, sync::Arc};

use remuda_proto::{
    Error, ErrorCode,
    calls::{internal::PutFile, *},
    events::{Body, Event, Landmark, Permission},
    limits,
    projections::WorkspaceStatus,
};
use remuda_workspace::{Workspace, checkpoint, files::relative};
use tokio_util::sync::CancellationToken;

use super::call::Dispatch;
use crate::{
    node::Lease,
    session::{Session, Stop},
};

const FOUND_PATHS: usize = 50;

pub fn failed(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::WorkspaceFailed, message)
}

/// The blob store's own words may name its bucket, so they stay in the log.
pub fn stored(error: remuda_workspace::Error) -> Error {
    match error {
        error if error.is_missing() => Error::missing("the session has no such attachment, output or checkpoint"),
        error if error.is_lasting() => failed(error.to_string()),
        error => {
            metrics::counter!("remuda_blob_errors_total").increment(1);
            tracing::debug!(%error, "a call found the blob store unavailable");
            Error::unavailable()
        }
    }
}

fn at_path(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
            Error::missing("path: there is no such file or directory")
        }
        io::ErrorKind::StorageFull => Error::too_large(error.to_string()),
        _ => Error::invalid(format!("path: {error}")),
    }
}

impl Dispatch {
    /// The lease keeps the files this node's while a call works on them.
    pub(super) async fn workspace(&self) -> Result<(Arc<Workspace>, Arc<Lease>), Error> {
        let (lease, info) = self.session().read(|session| (session.lease(), session.workspace_info())).await?;
        if info.status == WorkspaceStatus::Cloning {
            return Err(failed("the repository is still being cloned"));
        }
        Ok((lease.workspace().await.map_err(stored)?, lease))
    }

    pub(super) async fn on_files<T: Send + 'static>(
        &self,
        path: &str,
        work: impl FnOnce(&Workspace, &Path) -> io::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let (path, (workspace, _lease)) = (relative(path).map_err(at_path)?, self.workspace().await?);
        remuda_workspace::blocking(move || work(&workspace, &path)).await.map_err(at_path)
    }

    pub(super) async fn list_files(&self, args: ListFiles) -> Result<Directory, Error> {
        self.on_files(&args.path.unwrap_or_default(), |workspace, path| workspace.files.list(path)).await
    }

    pub(super) async fn find_files(&self, args: FindFiles) -> Result<Paths, Error> {
        let (query, stop) = (args.query.trim().to_lowercase(), CancellationToken::new());
        let _abandoned = stop.clone().drop_guard();
        let wanted = move |path: &Path| path.to_string_lossy().to_lowercase().contains(&query);
        let (paths, total) =
            self.on_files("", move |workspace, top| workspace.files.find(top, &stop, FOUND_PATHS, wanted)).await?;
        Ok(Paths { paths, truncated: total > FOUND_PATHS as u64 })
    }

    pub(super) async fn read_file(&self, args: ReadFile) -> Result<FileText, Error> {
        let read = |workspace: &Workspace, path: &Path| {
            let (bytes, start) =
                (workspace.files.open(path)?.metadata()?.len(), workspace.files.read(path, limits::READ_BYTES)?);
            let text = Some(remuda_tools::text::plain(remuda_tools::output::whole_characters(&start)))
                .filter(|text| !text.contains('\0'));
            Ok(FileText { text, bytes, truncated: bytes > start.len() as u64 })
        };
        self.on_files(&args.path, read).await
    }

    /// Answers once the file is in a committed checkpoint.
    pub(super) async fn put_file(&self, args: PutFile) -> Result<Accepted, Error> {
        let ((workspace, lease), body) = (self.workspace().await?, self.body.clone());
        // An upload would be a way round the approvals that these modes ask for.
        if lease.family.rules().permission != Permission::WorkspaceWrite {
            self.caller.role.require(SessionRole::Approver, "change files in this permission mode")?;
        }
        let _busy = lease.family.busy();
        self.on_files(&args.path, move |workspace, path| workspace.write(path, &body)).await?;
        lease.family.advance(workspace.save().await.map_err(stored)?);
        // An actor under a newer lease has put the files back as they were, so the call must be made again.
        let note = move |session: &mut Session| Arc::ptr_eq(&session.lease(), &lease).then(|| session.note_files());
        self.session().act(note).await?.map(|()| ACCEPTED).ok_or_else(Error::unavailable)
    }

    pub(super) async fn diff(&self, args: GetDiff) -> Result<TurnDiff, Error> {
        for json in self.node.store.marked(self.target.session, Landmark::Changes, false).await? {
            if let Body::WorkspaceChanges(changes) = Event::decode(&json).map_err(Stop::from)?.body
                && changes.turn == args.turn
            {
                return checkpoint::diff(&self.node.workspaces.blobs(self.target.root), changes.from, changes.to)
                    .await
                    .map_err(stored);
            }
        }
        let finished = self.session().read(Session::finished_turns).await?;
        let unchanged = (1..=finished).contains(&args.turn).then(|| TurnDiff { files: Vec::new(), truncated: false });
        unchanged.ok_or_else(|| Error::missing("turn: no such turn has ended"))
    }
}
