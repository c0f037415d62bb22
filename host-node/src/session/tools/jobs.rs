//! Jobs: their events, their output, and stopping them.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use bytes::Bytes;
use remuda_log::projections::jobs::JobState;
use remuda_proto::{BlobId, Error, events::*, frames::JobRow, json, message::Author};
use remuda_tools::Outcome;
use remuda_workspace::{
    blobs::Blobs,
    sandbox::{Exit, Output},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Call;
use crate::{
    node::HasJob,
    session::{
        Session,
        briefing::injected,
        errand::{Errand, Task},
    },
};

const SESSION_JOBS: usize = 8;
const LABEL_CHARS: usize = 200;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// Short outputs have no blob. The last few are kept for followers that are a moment behind.
const SHORT_OUTPUTS: usize = 4;

#[derive(Default)]
pub struct Jobs {
    live: HashMap<String, LiveJob>,
    short: VecDeque<(String, Output)>,
    /// How far the agent has read each job's output. A new owner starts it over.
    read: HashMap<String, u64>,
}

struct LiveJob {
    output: Output,
    stop: CancellationToken,
    ended: DropGuard,
    /// A background job's errand, which has outlived its call.
    _background: Option<(Task, HasJob)>,
}

/// Where a job's output is.
pub struct JobSource {
    pub row: JobRow,
    local: Option<Output>,
    blob: Option<BlobId>,
    /// Cancelled once the job's end is staged.
    ended: CancellationToken,
}

impl JobSource {
    pub async fn read(&self, blobs: &Blobs, from: u64, most: u64) -> remuda_workspace::Result<Bytes> {
        match (&self.blob, self.local.clone()) {
            (Some(id), _) => blobs.slice(id, from, most).await,
            (_, Some(output)) => remuda_workspace::blocking(move || Ok(output.read(from, most)?.into())).await,
            _ => Ok(Bytes::new()),
        }
    }

    /// Resolves when there is more than `length`, or the job has ended.
    pub async fn changed(&self, length: u64) {
        if let Some(output) = &self.local {
            self.ended.run_until_cancelled(output.longer_than(length)).await;
        }
    }
}

fn describe(row: &JobRow) -> String {
    let detail = row.detail.as_ref().map_or(String::new(), |detail| format!(", {detail}"));
    format!("{} [{}{detail}] {}", row.id, format!("{:?}", row.status).to_lowercase(), row.label)
}

impl Session {
    pub(super) fn check_room_for_job(&self, background: bool) -> Result<(), String> {
        let full = background && self.state.jobs.running().filter(|job| job.is_background()).count() >= SESSION_JOBS;
        if full { Err(format!("a session may run {SESSION_JOBS} background jobs; stop one first")) } else { Ok(()) }
    }

    /// A background job's call has its result at once.
    pub(super) fn register_job(&mut self, call: &Call, command: &str, output: Output, background: bool) -> String {
        let id = format!("bash-{}", call.seq.0);
        self.stage(Body::JobRegistered(Job {
            job_id: id.clone(),
            owner: self.header.id.clone(),
            kind: "bash".to_owned(),
            label: json::prefix(command, LABEL_CHARS).to_owned(),
            started_at: remuda_proto::now(),
            tool_call: Some(JobOrigin { call_id: call.id.clone(), root_call_id: call.id.clone() }),
            background: background.then_some(true),
        }));
        let stop = self.tools.calls.get(&call.seq).map(|underway| underway.task.stop.clone()).unwrap_or_default();
        let task = background.then(|| self.tools.calls.remove(&call.seq)).flatten().map(|underway| underway.task);
        let (ended, _background) =
            (CancellationToken::new().drop_guard(), task.map(|task| (task, self.lease.family.job())));
        self.tools.jobs.live.insert(id.clone(), LiveJob { output, stop, ended, _background });
        if background {
            self.finish_call(call.seq, Outcome::of(format!("Started background job {id}.")));
        }
        id
    }

    pub(super) fn settle_job(&mut self, id: &str, exit: &Exit, output: Option<BlobId>) {
        let jobs = &mut self.tools.jobs;
        if let Some(live) = jobs.live.remove(id).filter(|_| output.is_none()) {
            jobs.short.truncate(SHORT_OUTPUTS - 1);
            jobs.short.push_front((id.to_owned(), live.output));
        }
        let status = match exit {
            Exit::Code(_) => JobStatus::Completed,
            Exit::Stopped => JobStatus::Killed,
            Exit::Limit(_) | Exit::NotStarted(_) => JobStatus::Failed,
        };
        self.note_files();
        if let Some(state) = self.state.jobs.find(id).cloned() {
            self.stage_settled(state, status, exit.to_string(), output, true);
        }
    }

    /// Every job that the log has as running. This actor has only just been loaded, so none of them does.
    pub(in crate::session) fn settle_lost_jobs(&mut self, detail: &str, tell_agent: bool) {
        for state in self.state.jobs.running().cloned().collect::<Vec<_>>() {
            self.stage_settled(state, JobStatus::Failed, detail.to_owned(), None, tell_agent);
        }
    }

    fn stage_settled(
        &mut self,
        state: JobState,
        status: JobStatus,
        detail: String,
        output: Option<BlobId>,
        tell_agent: bool,
    ) {
        let summary = describe(&JobRow { status, detail: Some(detail.clone()), ..state.row() });
        let (job, finished_at) = (state.job.clone(), remuda_proto::now());
        self.stage(Body::JobSettled(JobSettled { job, finished_at, status, detail: Some(detail), output }));
        self.tools.jobs.read.retain(|id, _| self.state.jobs.find(id).is_some());
        let is_push = |subject: &Option<_>| matches!(subject, Some(ApprovalSubject::Push { .. }));
        self.withdraw_approvals(|approval| {
            is_push(&approval.subject) && Some(approval.call_id.as_str()) == state.call_id()
        });
        if self.state.turn.open.is_none() {
            self.withdraw_idle_approvals();
        }
        if tell_agent && state.is_background() && !state.stopped_by_agent {
            let text = format!("A background job has ended: {summary}\nRead its output with job_output.");
            self.enqueue(InboxList::NextStep, injected("tool-jobs", &summary, &text));
        }
    }

    pub(super) fn list_jobs(&self) -> Outcome {
        let rows: Vec<_> =
            self.state.jobs.all().iter().filter(|job| job.is_background()).map(|job| describe(&job.row())).collect();
        Outcome::of(if rows.is_empty() { "There are no background jobs.".to_owned() } else { rows.join("\n") })
    }

    fn job(&self, id: &str) -> Result<&JobState, Error> {
        self.state.jobs.find(id).ok_or_else(|| Error::missing("there is no such job, or it ended long ago"))
    }

    /// `by` is absent when the agent stops it.
    pub(in crate::session) fn stop_job(&mut self, id: &str, by: Option<Author>) -> Result<String, Error> {
        if self.job(id)?.status == JobStatus::Running {
            self.stage(Body::JobStopping(JobStopping { job_id: id.to_owned(), by }));
            self.tools.jobs.live.get(id).inspect(|live| live.stop.cancel());
        }
        Ok(describe(&self.job(id)?.row()))
    }

    pub fn job_source(&self, id: &str) -> Result<JobSource, Error> {
        let (state, jobs) = (self.job(id)?, &self.tools.jobs);
        let (local, ended) = match jobs.live.get(id) {
            Some(live) => (Some(live.output.clone()), live.ended.token().clone()),
            None => {
                let ended = CancellationToken::new();
                ended.cancel();
                (jobs.short.iter().find(|(own, _)| own == id).map(|(_, output)| output.clone()), ended)
            }
        };
        Ok(JobSource { row: state.row(), local, blob: state.output.clone(), ended })
    }
}

/// The tool `job_output`.
pub async fn read(errand: Errand, call: Call, id: String, wait: bool) -> Result<(), String> {
    let _busy = errand.start(&call).await;
    let look = async || {
        let id = id.clone();
        let found = errand
            .act(move |session| Ok::<_, Error>((session.job_source(&id)?, session.tools.jobs.read.get(&id).copied())));
        found.await.map_err(|error| error.message)
    };
    if wait {
        errand.stop.run_until_cancelled(tokio::time::timeout(LONGEST_WAIT, look().await?.0.ended.cancelled())).await;
    }
    let ((source, from), blobs) = (look().await?, errand.node.workspaces.blobs(errand.target.root));
    let new = errand.persist(|| source.read(&blobs, from.unwrap_or(0), u64::MAX)).await?;
    let new = if source.row.finished_at.is_some() { &new[..] } else { remuda_tools::output::whole_characters(&new) };
    let next = from.unwrap_or(0) + new.len() as u64;
    errand.act(move |session| session.tools.jobs.read.insert(id, next)).await;
    errand.report(&call, Ok(Outcome::of(format!("{}\n{}", String::from_utf8_lossy(new), describe(&source.row))))).await
}
