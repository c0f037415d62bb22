//! A job's output for `job/follow`, which the gateway asks for piece by piece.

use std::time::Duration;

use remuda_proto::{
    Error,
    calls::internal::{JobOutput, ReadJob},
    limits::KIB,
};
use remuda_tools::output::whole_characters;

use super::{call::Dispatch, files::stored};

const PIECE_BYTES: usize = 128 * KIB;
/// Well within a call's deadline.
const LONGEST_WAIT: Duration = Duration::from_secs(4);

impl Dispatch {
    pub(super) async fn read_job(&self, ReadJob { job_id, from, wait }: ReadJob) -> Result<JobOutput, Error> {
        let source = self.session().read(move |session| session.job_source(&job_id)).await??;
        if wait {
            let _ = tokio::time::timeout(LONGEST_WAIT, source.changed(from)).await;
        }
        let piece = source
            .read(&self.node.workspaces.blobs(self.target.root), from, PIECE_BYTES as u64)
            .await
            .map_err(stored)?;
        let is_last = source.row.finished_at.is_some() && piece.len() < PIECE_BYTES;
        let piece = if is_last { &piece[..] } else { whole_characters(&piece) };
        Ok(JobOutput {
            job: source.row,
            text: String::from_utf8_lossy(piece).into_owned(),
            next: from + piece.len() as u64,
        })
    }
}
