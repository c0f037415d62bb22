//! The commands that run, and the newest that have ended.

use remuda_proto::{
    BlobId, Millis,
    events::{Body, Event, Job, JobStatus},
    frames::JobRow,
};
use serde::{Deserialize, Serialize};

use super::{Projection, View};

/// Of background jobs, and of foreground commands.
const KEPT: [usize; 2] = [30, 4];

#[derive(Default, Serialize, Deserialize)]
pub struct Jobs(Vec<JobState>);

#[derive(Clone, Serialize, Deserialize)]
pub struct JobState {
    pub job: Job,
    pub status: JobStatus,
    pub stopped_by_agent: bool,
    pub detail: Option<String>,
    pub finished_at: Option<Millis>,
    pub output: Option<BlobId>,
}

impl JobState {
    pub fn is_background(&self) -> bool {
        self.job.background == Some(true)
    }

    pub fn call_id(&self) -> Option<&str> {
        Some(&self.job.tool_call.as_ref()?.call_id)
    }

    pub fn row(&self) -> JobRow {
        let Job { job_id: id, kind, label, started_at, .. } = self.job.clone();
        let (status, detail, finished_at) = (self.status, self.detail.clone(), self.finished_at);
        let (call_id, background) = (self.call_id().map(str::to_owned), self.is_background());
        JobRow { id, kind, label, status, detail, started_at, finished_at, call_id, background }
    }
}

impl Jobs {
    pub fn all(&self) -> &[JobState] {
        &self.0
    }

    pub fn find(&self, id: &str) -> Option<&JobState> {
        self.0.iter().find(|state| state.job.job_id == id)
    }

    pub fn running(&self) -> impl Iterator<Item = &JobState> {
        self.0.iter().filter(|state| state.finished_at.is_none())
    }
}

impl Projection for Jobs {
    const KEY: &'static str = "jobs";
    const STATE_VERSION: u32 = 1;

    fn apply(&mut self, event: &Event) -> bool {
        let position = |id: &String| self.0.iter().position(|state| state.job.job_id == *id);
        match &event.body {
            Body::JobRegistered(job) => {
                let (job, status) = (job.clone(), JobStatus::Running);
                self.0.push(JobState {
                    job,
                    status,
                    stopped_by_agent: false,
                    detail: None,
                    finished_at: None,
                    output: None,
                });
            }
            Body::JobStopping(stopping) => {
                let Some(index) = position(&stopping.job_id) else { return false };
                (self.0[index].status, self.0[index].stopped_by_agent) = (JobStatus::Stopping, stopping.by.is_none());
            }
            Body::JobSettled(settled) => {
                let Some(index) = position(&settled.job.job_id) else { return false };
                let state = &mut self.0[index];
                (state.status, state.finished_at) = (settled.status, Some(settled.finished_at));
                (state.detail, state.output) = (settled.detail.clone(), settled.output.clone());
                let background = state.is_background();
                let ended = (0..)
                    .zip(&self.0)
                    .filter(|(_, other)| other.finished_at.is_some() && other.is_background() == background);
                if ended.clone().count() > KEPT[usize::from(!background)]
                    && let Some((oldest, _)) = ended.min_by_key(|(_, other)| other.finished_at)
                {
                    self.0.remove(oldest);
                }
            }
            _ => return false,
        }
        true
    }

    fn view(&self) -> Option<View> {
        Some(View::Jobs(
            self.0
                .iter()
                .filter(|state| state.is_background() || state.finished_at.is_none())
                .map(JobState::row)
                .collect(),
        ))
    }
}
