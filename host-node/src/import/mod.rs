//! Imports an upload. All of it is read and checked before anything is stored, and a session is listed only with its
//! last event, so a refusal leaves nothing and a repeat finishes what a crash has left.

mod files;
mod survey;

use std::{fs::File, sync::Arc};

use remuda_archive::{Entry, LogReader, Upload};
use remuda_bus::Topic;
use remuda_proto::{
    Epoch, Error, Member, Seq, Target,
    calls::ImportResult,
    events::{Body, Imported, Landmark, WorkspaceCloned, WorkspaceSaved},
    limits::MIB,
    message::Author,
};
use remuda_store::{search, writer::Append};
use tokio_util::sync::CancellationToken;

use self::{files::Brought, survey::Surveyed};
use crate::{node::Node, service::stored, session::summary, wait};

/// Other sessions' appends share the writer, and wait for as long as one batch takes.
const BATCH_BYTES: usize = MIB / 2;
const BATCH_EVENTS: usize = 1000;

pub struct Import {
    pub node: Arc<Node>,
    pub holder: Member,
    pub importer: Author,
    /// Nobody waits for the answer any more.
    pub abandoned: CancellationToken,
}

fn batch(target: Target, first: Seq) -> Append {
    let (events, calls, terms, spent, deeds) = Default::default();
    // No node claims a session before it is listed.
    Append {
        target,
        epoch: Epoch(0),
        first,
        events,
        calls,
        terms,
        spent,
        deeds,
        needs_work: false,
        summary: None,
        checkpoint: None,
        files: None,
    }
}

fn add(batch: &mut Append, Entry { event, json }: Entry, landmark: Landmark) {
    let terms = search::searchable(&event).map(|text| search::index(&text)).unwrap_or_default();
    batch.terms.extend(terms.into_iter().map(|terms| (event.seq, terms)));
    batch.events.push((landmark, json));
}

impl Import {
    pub fn run(&self, file: File) -> Result<ImportResult, Error> {
        let mut upload = Upload::open(file)?;
        let (logs, mut warnings) = self.survey(&mut upload)?;
        let mut targets: Vec<Target> = Vec::new();
        for log in &logs {
            let parent = log.parent.map(|index| targets[index].session);
            targets.push(wait(self.node.store.create_imported(
                self.holder,
                log.key,
                parent,
                log.is_subagent,
                &log.header,
            ))?);
        }
        let listed = |target: &Target| {
            wait(self.node.store.load(target.session)).map(|stored| stored.is_some_and(|stored| stored.listed))
        };
        if listed(&targets[0])? && !upload.files.is_empty() {
            warnings.push(
                "The session was here already, so the files were not brought. Delete it to import it again.".to_owned(),
            );
        }
        let mut missing = 0;
        // Children first, so that a session that shows is whole.
        for (index, (log, target)) in logs.iter().zip(&targets).enumerate().rev() {
            let is_done = listed(target)?;
            let blobs = self.node.workspaces.blobs(target.root);
            for id in &log.blobs {
                let kept = match upload.blobs.get(id).cloned() {
                    Some(item) if !is_done => wait(blobs.add(upload.bytes(&item)?.into())).map_err(stored)? == *id,
                    _ => is_done && wait(blobs.size(id)).is_ok(),
                };
                missing += usize::from(!kept);
            }
            if !is_done {
                let children =
                    logs.iter().zip(&targets).filter(|(child, _)| child.is_subagent && child.parent == Some(index));
                let subagents = children.map(|(child, target)| (child.id.clone(), target.session)).collect();
                let files = if index == 0 { self.bring_files(&mut upload, target.root)? } else { None };
                let boundary = Imported { by: Some(self.importer.clone()), cwd: log.cwd.clone(), subagents };
                self.copy(&mut upload, log, *target, boundary, files)?;
            }
        }
        if missing > 0 {
            warnings.push(format!("Attachments that are missing, and show as placeholders: {missing}."));
        }
        Ok(ImportResult { session_id: targets[0].session, warnings: Some(warnings).filter(|all| !all.is_empty()) })
    }

    fn read(&self, reader: &mut LogReader) -> Result<Option<Entry>, Error> {
        if self.abandoned.is_cancelled() { Err(Error::unavailable()) } else { reader.read() }
    }

    fn copy(
        &self,
        upload: &mut Upload<File>,
        log: &Surveyed,
        target: Target,
        boundary: Imported,
        files: Option<Brought>,
    ) -> Result<(), Error> {
        let mut reader = LogReader::open(upload.read(&log.item)?, &self.importer)?;
        let Some(mut next) = self.resume_point(target)? else { return Ok(()) };
        let (mut pending, mut bytes) = (batch(target, next), 0);
        while let Some(entry) = self.read(&mut reader)? {
            if entry.event.seq < next {
                continue;
            }
            // Its checkpoints are not here, so nothing may go looking for them.
            let landmark =
                Some(Landmark::of(&entry.event)).filter(|mark| !matches!(mark, Landmark::Saved | Landmark::Changes));
            bytes += entry.json.len();
            add(&mut pending, entry, landmark.unwrap_or(Landmark::Other));
            if bytes >= BATCH_BYTES || pending.events.len() >= BATCH_EVENTS {
                next = reader.state.cursor().next();
                // The same log is being imported elsewhere too, and that is ahead.
                if wait(self.node.writer.append(pending)).is_err() {
                    let Some(ahead) = self.resume_point(target)? else { return Ok(()) };
                    next = Some(ahead).filter(|ahead| *ahead >= next).ok_or_else(Error::unavailable)?;
                }
                (pending, bytes) = (batch(target, next), 0);
            }
        }
        let mut last = reader.close()?;
        last.push(reader.append(Body::Imported(boundary)));
        if let Some(Brought { head, commit }) = files {
            last.push(reader.append(Body::WorkspaceSaved(WorkspaceSaved { checkpoint: head.checkpoint })));
            last.push(reader.append(Body::WorkspaceCloned(WorkspaceCloned { commit })));
            pending.files = Some((head.generation, head.checkpoint));
        }
        for entry in last {
            let landmark = Landmark::of(&entry.event);
            add(&mut pending, entry, landmark);
        }
        let mut summary = summary(&reader.state);
        summary.title =
            summary.title.map(|title| remuda_proto::json::prefix(&title, remuda_proto::limits::TITLE_CHARS).to_owned());
        summary.last_prompt_at = summary.last_prompt_at.map(|at| at.clamp(0, remuda_proto::now()));
        (pending.summary, pending.checkpoint) = (Some(summary), Some(reader.state.checkpoint()));
        match wait(self.node.writer.append(pending)) {
            Ok(listing) => listing
                .iter()
                .map(|listing| listing.to_message())
                .for_each(|(tenant, row)| self.node.publisher.publish(Topic::Index(tenant), row)),
            Err(_) if self.resume_point(target)?.is_none() => {}
            Err(_) => return Err(Error::unavailable()),
        }
        Ok(())
    }

    /// The first event that is not stored yet, or `None` if all are.
    fn resume_point(&self, target: Target) -> Result<Option<Seq>, Error> {
        let stored = wait(self.node.store.load(target.session))?.ok_or_else(Error::unavailable)?;
        Ok((!stored.listed).then(|| stored.cursor.next()))
    }
}
