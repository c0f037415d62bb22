//! `job/follow`: a command's output, fetched from the owner as fast as the reader takes it.

use std::{sync::Arc, time::Duration};

use remuda_proto::{
    Error, ErrorCode,
    calls::internal::{JobOutput, ReadJob},
    frames::{FollowJob, JobItem, OpenedJob, OutputChunk, OutputExtent},
    json,
};
use tokio::sync::Notify;

use crate::{
    admission::Principal,
    calls::{DEADLINE, within},
    mux::Sink,
};

/// Lines that come faster than this share a frame.
const TICK: Duration = Duration::from_millis(40);
const BACKLOG_BYTES: usize = 512 << 10;

pub async fn open(principal: Principal, sink: Sink, args: FollowJob) -> Result<(), Error> {
    let from = args.from.unwrap_or(0);
    let first = read(&principal, &sink, &args, from, false).await?;
    let job = OpenedJob { row: first.job.clone(), output: OutputExtent { earliest: 0, total: first.next } };
    sink.send([&json::encode(&JobItem::Opened { job, from })]);
    let closed = Arc::<Notify>::default();
    sink.on_close(&closed);
    tokio::spawn(async move {
        tokio::select! {
            result = follow(&principal, &sink, &args, from, first) => result.map_or_else(|error| sink.fail(&error), |()| sink.end()),
            () = closed.notified() => {}
        }
    });
    Ok(())
}

/// The session is looked up again for each piece, since its owner may have changed.
async fn read(principal: &Principal, sink: &Sink, args: &FollowJob, from: u64, wait: bool) -> Result<JobOutput, Error> {
    principal.watch(sink, &args.session_id).await?.ask(&ReadJob { job_id: args.job_id.clone(), from, wait }).await
}

async fn follow(
    principal: &Principal,
    sink: &Sink,
    args: &FollowJob,
    mut at: u64,
    mut piece: JobOutput,
) -> Result<(), Error> {
    loop {
        let JobOutput { job, text, next } = piece;
        let short = text.len() < BACKLOG_BYTES / 8;
        if next > at {
            sink.send([&json::encode(&JobItem::Output {
                chunks: vec![OutputChunk { at, text, channel: "stdout".to_owned() }],
                next,
            })]);
        } else if job.finished_at.is_some() {
            sink.send([&json::encode(&JobItem::Status { job })]);
            return Ok(());
        }
        at = next;
        let mut rest = short && job.finished_at.is_none();
        piece = loop {
            while std::mem::take(&mut rest) || sink.backlog() > BACKLOG_BYTES {
                tokio::time::sleep(TICK).await;
            }
            match within(DEADLINE, read(principal, sink, args, at, true)).await {
                Err(error) if error.code == ErrorCode::Unavailable => rest = true,
                result => break result?,
            }
        };
    }
}
