//! Answers of any length.

use std::fs::File;

use bytes::Bytes;
use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use remuda_proto::{Error, Target, calls::internal::Download, limits::KIB};
use remuda_workspace::sandbox::Output;

use super::{
    call::Dispatch,
    files::{failed, stored},
};
use crate::{export::Export, session::Session};

const PIECE_BYTES: usize = 256 * KIB;

pub type Pieces = BoxStream<'static, Result<Bytes, Error>>;

fn pieces(file: File) -> Pieces {
    tokio_util::io::ReaderStream::with_capacity(tokio::fs::File::from_std(file), PIECE_BYTES)
        .map_err(|error| failed(error.to_string()))
        .boxed()
}

impl Dispatch {
    async fn export(&self, write: impl FnOnce(&Export) -> Result<(), Error> + Send + 'static) -> Pieces {
        let (place, (pieces, mut written)) =
            (self.node.transfers.take(self.member).await, tokio::sync::mpsc::channel(4));
        let export = Export { node: self.node.clone(), target: self.target, pieces };
        let done = tokio::task::spawn_blocking(move || (write(&export), place).0);
        // A file that is cut short must not pass for a whole one.
        let failure =
            stream::once(done).filter_map(async |done| done.unwrap_or_else(|_| Err(Error::internal())).err().map(Err));
        stream::poll_fn(move |context| written.poll_recv(context)).chain(failure).boxed()
    }

    /// A patch or an archive is made whole first, so that a slow reader does not hold the workspace.
    pub(super) async fn download(&self) -> Result<Pieces, Error> {
        let made: Output = match self.args()? {
            Download::File(path) => {
                return self.on_files(&path, |workspace, path| workspace.files.open(path)).await.map(pieces);
            }
            Download::Blob(id) => {
                let blob = self.node.workspaces.blobs(self.target.root).stream(&id).await.map_err(stored)?;
                return Ok(blob.map_err(stored).boxed());
            }
            Download::Patch => {
                let root = self.node.sessions.open(&self.node, Target { session: self.target.root, ..self.target });
                let ((workspace, _lease), base) =
                    (self.workspace().await?, root.read(Session::workspace_info).await?.commit);
                let _permit = self.node.commands.take(self.member).await;
                workspace.patch(base.as_deref()).await.map_err(failed)?
            }
            Download::Export { subagents } => return Ok(self.export(move |export| export.zip(subagents)).await),
            Download::Markdown => return Ok(self.export(Export::markdown).await),
            Download::Archive => {
                self.on_files("", |workspace, _| {
                    workspace.output().and_then(|output| workspace.archive(&output).map(|()| output))
                })
                .await?
            }
        };
        made.reader().map(pieces).map_err(|error| failed(error.to_string()))
    }
}

/// An empty piece comes first, so that the gateway knows that all is well before it answers.
pub fn announced(opened: Result<Pieces, Error>) -> Pieces {
    match opened {
        Ok(pieces) => stream::iter([Ok(Bytes::new())]).chain(pieces).boxed(),
        Err(error) => stream::iter([Err(error)]).boxed(),
    }
}
