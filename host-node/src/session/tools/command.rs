//! Runs a command, in the foreground or as a job.

use std::{convert::Infallible, sync::Arc, time::Duration};

use bytes::Bytes;
use remuda_egress::Egress;
use remuda_proto::events::Permission;
use remuda_tools::{
    output,
    session::bash::{self, Bash},
};
use remuda_workspace::{
    Workspace,
    sandbox::{Command, Exit},
};

use super::{Asker, Call};
use crate::session::{Session, errand::Errand};

/// How much of a job's work on files a lost node can cost.
const JOB_SAVE_INTERVAL: Duration = Duration::from_secs(10);
const NAMED_BLOBS: usize = 16;

pub async fn run(errand: Errand, call: Call, bash: Bash) -> Result<(), String> {
    let background = bash.is_background();
    let permit = match background {
        true => errand
            .node
            .jobs
            .try_take(errand.holder)
            .ok_or("this node runs as many background jobs as it may; try again later")?,
        false => errand.node.commands.take(errand.holder).await,
    };
    let (workspace, remote) = (errand.workspace().await?, errand.remote(errand.speaker).await?.map(Arc::new));
    for id in output::blobs_in(&bash.command).take(NAMED_BLOBS) {
        // The command itself will say that the file is not there.
        let _ = workspace.fetch(&id).await;
    }
    let printed = workspace.output().map_err(|error| error.to_string())?;

    let start = {
        let (call, label, printed) = (call.clone(), bash.command.clone(), printed.clone());
        move |session: &mut Session| {
            session.check_room_for_job(background)?;
            let busy = session.start_call(&call);
            Ok::<_, String>(
                busy.map(|busy| (session.register_job(&call, &label, printed, background), session.permission(), busy)),
            )
        }
    };
    let Some((job, permission, _busy)) = errand.act(start).await? else { return Ok(()) };

    let mut asker = Asker::new(&errand, &call.id, call.tool.name);
    asker.credential_of = remote.as_ref().filter(|remote| remote.has_credential()).map(|_| errand.speaker.user);
    let egress = Egress::new(Arc::clone(&errand.node.guard), asker);
    let (writable, network) = (permission != Permission::ReadOnly, Some((egress.clone(), remote)));
    let command = Command { writable, network, ..bash.to_command(errand.node.longest_command) };
    let exit = tokio::select! {
        exit = workspace.run(command, &printed, &errand.stop) => exit,
        never = save_now_and_then(&errand, &workspace), if background && writable => match never {},
        () = errand.node.closing.cancelled(), if background => Exit::Limit("its host node is shutting down".to_owned()),
    };
    drop(permit);
    metrics::counter!("remuda_sandbox_failures_total").increment(matches!(exit, Exit::NotStarted(_)).into());

    let all = tokio::task::spawn_blocking(move || printed.read(0, u64::MAX)).await.map_or(Ok(Vec::new()), |read| read);
    let all = Bytes::from(all.unwrap_or_else(|error| format!("[the output cannot be read: {error}]").into()));
    let whole = if background || output::is_long(all.len() as u64) { errand.keep(all.clone()).await } else { None };
    let saved = if writable && !matches!(exit, Exit::NotStarted(_)) { errand.save(&workspace).await } else { Ok(()) };

    let mut text = output::cut(&all, whole.as_ref());
    text.extend(egress.refusals().iter().map(|refusal| format!("\n[network: {refusal}]")));
    text.extend(saved.err().map(|reason| format!("\n[its changes to files are not saved yet: {reason}]")));
    let finish = move |session: &mut Session| {
        text.extend(
            session.undecided_hosts(&call.id).map(|host| format!("\n[network: {host} still waits for an approval]")),
        );
        session.settle_job(&job, &exit, whole.clone());
        if !background {
            session.finish_call(call.seq, bash::outcome(text, &exit, whole));
        }
    };
    errand.act(finish).await;
    Ok(())
}

async fn save_now_and_then(errand: &Errand, workspace: &Arc<Workspace>) -> Infallible {
    let mut took = Duration::ZERO;
    loop {
        // A job that rewrites large files all the time spends a tenth of it on saving, at most.
        tokio::time::sleep(JOB_SAVE_INTERVAL.max(10 * took)).await;
        let (began, saved) = (tokio::time::Instant::now(), workspace.save().await);
        took = saved.as_ref().map_or(Duration::ZERO, |_| began.elapsed());
        // The save at the job's end insists.
        if let Ok(head) = saved {
            errand.lease.family.advance(head);
            errand.act(Session::note_files).await;
        }
    }
}
