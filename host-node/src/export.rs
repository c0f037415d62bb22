//! A session as dsh's ZIP or as Markdown, written while it is read.

use std::{
    collections::{BTreeMap, HashMap},
    io::{self, BufWriter, Write},
    sync::Arc,
};

use bytes::Bytes;
use futures_util::TryStreamExt;
use remuda_archive::{layout, markdown};
use remuda_proto::{
    Error, Seq, SessionId, Target,
    events::{Event, Header},
    json::{self, Object},
    limits::MIB,
};
use remuda_store::sessions::Stored;
use tokio::sync::mpsc;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{node::Node, service::stored, session::Stop, wait};

const READ_BYTES: usize = 2 * MIB;
const PIECE_BYTES: usize = MIB / 4;
/// A reader that takes nothing for this long gives its thread up.
const STALL: std::time::Duration = std::time::Duration::from_secs(120);

/// Its methods block, so it runs on a thread.
pub struct Export {
    pub node: Arc<Node>,
    pub target: Target,
    pub pieces: mpsc::Sender<Result<Bytes, Error>>,
}

/// Writing fails only when the reader has gone.
fn gone<E>(_: E) -> Error {
    Error::unavailable()
}

impl Write for &Export {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(PIECE_BYTES)];
        wait(self.pieces.send_timeout(Ok(Bytes::copy_from_slice(piece)), STALL))
            .map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Export {
    fn load(&self, session: SessionId) -> Result<Stored, Error> {
        wait(self.node.store.load(session))?.ok_or_else(|| Error::not_found(&session.into()))
    }

    fn each_event(
        &self,
        session: SessionId,
        last: Seq,
        mut take: impl FnMut(&[u8], Event) -> io::Result<()>,
    ) -> Result<(), Error> {
        let mut next = Seq::FIRST;
        while next <= last {
            let events = wait(self.node.store.events_from(session, next, last, READ_BYTES))?;
            if events.is_empty() {
                return Err(Error::not_found(&session.into()));
            }
            for json in events {
                take(&json, Event::decode(&json).map_err(Stop::from)?).map_err(gone)?;
                next = next.next();
            }
        }
        Ok(())
    }

    pub fn markdown(&self) -> Result<(), Error> {
        let (mut out, session) = (BufWriter::with_capacity(PIECE_BYTES, self), self.target.session);
        out.write_all(markdown::heading(wait(self.node.store.title(session))?.as_deref()).as_bytes()).map_err(gone)?;
        self.each_event(session, self.load(session)?.cursor, |_, event| {
            out.write_all(markdown::render(&event).as_bytes())
        })?;
        out.flush().map_err(gone)
    }

    /// An imported session has its old id and header again, since its events name its subagents by theirs.
    pub fn zip(&self, subagents: bool) -> Result<(), Error> {
        let mut zip = ZipWriter::new_stream(BufWriter::with_capacity(PIECE_BYTES, self));
        let options = SimpleFileOptions::default().compression_level(Some(1));
        let (mut ids, mut blobs) = (HashMap::new(), BTreeMap::new());
        for (session, imported) in
            wait(self.node.store.lineage(self.target.session))?.into_iter().take(if subagents { usize::MAX } else { 1 })
        {
            let Stored { header, cursor, .. } = self.load(session)?;
            let line = imported.map(Bytes::from).unwrap_or_else(|| {
                let parent_session = header.parent_session.map(|id| ids.get(&id).cloned().unwrap_or(id));
                let header = Header { cwd: Some(remuda_workspace::ROOT.to_owned()), parent_session, ..header };
                Object::typed("session").merge(&json::encode(&header)).finish()
            });
            let id = serde_json::from_slice::<Header>(&line).map_err(Stop::from)?.id;
            let taken = ids.values().any(|other| layout::segment(other) == layout::segment(&id));
            let name = if ids.is_empty() {
                layout::LOG.to_owned()
            } else {
                layout::subagent_log(&if taken { session.to_string() } else { id.clone() })
            };
            ids.insert(session.to_string(), id);
            zip.start_file(name, options.large_file(cursor.0 > 100_000)).map_err(gone)?;
            let mut log = BufWriter::with_capacity(PIECE_BYTES, &mut zip);
            let mut put = |line: &[u8]| log.write_all(line).and_then(|()| log.write_all(b"\n"));
            put(&line).map_err(gone)?;
            self.each_event(session, cursor, |json, event| {
                blobs.extend(layout::blobs(&event).into_iter().map(|(id, name)| (name, id)));
                put(json)
            })?;
            log.flush().map_err(gone)?;
        }
        for (name, id) in blobs {
            let mut pieces = match wait(self.node.workspaces.blobs(self.target.root).stream(&id)) {
                Err(error) if error.is_missing() => continue,
                opened => opened.map_err(stored)?,
            };
            zip.start_file(name, options).map_err(gone)?;
            while let Some(piece) = wait(pieces.try_next()).map_err(stored)? {
                zip.write_all(&piece).map_err(gone)?;
            }
        }
        zip.finish().map_err(gone)?.flush().map_err(gone)
    }
}
