//! The first pass over an upload: it checks every log, and finds out how they belong together.

use std::{collections::HashSet, fs::File};

use remuda_archive::{Item, LogReader, Upload, layout};
use remuda_proto::{BlobId, CallKey, Error, json, limits};

use super::Import;

pub struct Surveyed {
    pub item: Item,
    /// The id in its header.
    pub id: String,
    pub header: Vec<u8>,
    pub cwd: Option<String>,
    /// The index of an earlier log, which started it or which it was forked from.
    pub parent: Option<usize>,
    pub is_subagent: bool,
    pub blobs: HashSet<BlobId>,
    /// The same for the same events, however they were packed.
    pub key: CallKey,
    parent_id: Option<String>,
    digest: blake3::Hash,
}

impl Import {
    fn check(
        &self,
        upload: &mut Upload<File>,
        item: Item,
        warnings: &mut Vec<String>,
        bytes: &mut u64,
    ) -> Result<Surveyed, Error> {
        let mut reader = LogReader::open(upload.read(&item)?, &self.importer)?;
        let (mut hasher, mut blobs) = (blake3::Hasher::new(), HashSet::new());
        hasher.update(&json::encode(&reader.header.id));
        while let Some(entry) = self.read(&mut reader)? {
            hasher.update(&entry.json);
            blobs.extend(layout::blobs(&entry.event).into_iter().map(|(id, _)| id));
            if blobs.len() > limits::IMPORT_ENTRIES || *bytes + reader.bytes() > limits::IMPORT_EXPANDED_BYTES {
                return Err(Error::too_large("the logs name too many attachments, or expand too far"));
            }
        }
        *bytes += reader.bytes();
        let place = if item.name.contains('/') { format!(" of {}", item.name) } else { String::new() };
        warnings.extend(
            reader.torn().map(|line| format!("The last line{place}, line {line}, was cut off and is left out.")),
        );
        warnings.extend(
            reader.state.turn.open.is_some().then(|| format!("The last turn{place} was still open, and is closed.")),
        );
        warnings.extend((!reader.state.inbox.is_empty()).then(|| format!("The queued prompts{place} were not sent.")));
        reader.close()?;
        let LogReader { header, header_json, .. } = reader;
        Ok(Surveyed {
            is_subagent: header.origin.as_deref() == Some("subagent"),
            id: header.id,
            header: header_json,
            cwd: header.cwd,
            parent_id: header.parent_session,
            parent: None,
            digest: hasher.finalize(),
            key: CallKey::fresh(),
            item,
            blobs,
        })
    }

    /// The session's own log comes first, and every other after its parent.
    pub(super) fn survey(&self, upload: &mut Upload<File>) -> Result<(Vec<Surveyed>, Vec<String>), Error> {
        let (mut rest, mut warnings, mut bytes) = (Vec::new(), Vec::new(), 0);
        for item in upload.logs.clone() {
            let place =
                if item.name.is_empty() { String::new() } else { format!("{}: ", json::prefix(&item.name, 200)) };
            let checked = self.check(upload, item, &mut warnings, &mut bytes);
            rest.push(checked.map_err(|error| Error { message: place + &error.message, ..error })?);
        }
        let mut logs = vec![Surveyed { is_subagent: false, ..rest.remove(0) }];
        let mut parent = 0;
        while let Some(id) = logs.get(parent).map(|log| log.id.clone()) {
            let children = rest.extract_if(.., |log| log.parent_id.as_ref() == Some(&id));
            logs.extend(children.map(|child| Surveyed { parent: Some(parent), ..child }));
            parent += 1;
        }
        warnings.extend(
            rest.iter().map(|log| format!("{} belongs to none of the other logs, and is left out.", log.item.name)),
        );

        // A root's key covers its subagents, so that a log which came alone does not stand in for the whole.
        let mut families: Vec<_> = logs.iter().map(|log| vec![*log.digest.as_bytes()]).collect();
        for (index, log) in logs.iter().enumerate().rev().filter(|(_, log)| log.is_subagent) {
            let own = families[index].clone();
            families[log.parent.unwrap_or_default()].extend(own);
        }
        for (index, mut family) in families.into_iter().enumerate() {
            family.sort_unstable();
            let within = logs[index].parent.filter(|_| logs[index].is_subagent).map(|parent| logs[parent].key.0);
            logs[index].key = CallKey::new(
                self.holder.user,
                "import",
                &format!("{within:?} {}", blake3::hash(family.as_flattened())),
            );
        }
        Ok((logs, warnings))
    }
}
