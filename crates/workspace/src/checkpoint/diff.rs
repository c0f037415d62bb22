//! What changed between two checkpoints.

use std::{
    collections::{BTreeSet, HashMap},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    time::Duration,
};

use remuda_proto::{
    CheckpointId,
    calls::{FileDiff, FileStatus, TurnDiff},
    limits,
};
use similar::{ChangeTag, TextDiff};
use uuid::Uuid;

use super::{Packs, Tree, manifest::Entry, pack_key};
use crate::{Result, blobs::Blobs, files::Ignores};

const FILES: usize = 1000;
const FILE_BYTES: u64 = 1 << 20;
const CACHED_PACKS: usize = 16;
/// After this the diff of a file is still right, and no longer the shortest.
const PATIENCE: Duration = Duration::from_millis(200);

struct Reader<'a> {
    packs: Packs<'a>,
    cached: HashMap<Uuid, Vec<u8>>,
    /// By directory; `None` for one that is ignored itself.
    ignores: HashMap<PathBuf, Option<Ignores>>,
}

impl Reader<'_> {
    /// `None` if it is too large or not text.
    fn text(&mut self, entry: Option<&Entry>) -> Result<Option<String>> {
        let mut bytes = match entry {
            Some(Entry::Symlink { target }) => target.as_bytes().to_vec(),
            Some(entry) if entry.size() > FILE_BYTES => return Ok(None),
            _ => Vec::new(),
        };
        for chunk in entry.map_or(&[][..], Entry::chunks) {
            if !self.cached.contains_key(&chunk.pack) {
                if self.cached.len() == CACHED_PACKS {
                    self.cached.clear();
                }
                self.cached.insert(chunk.pack, self.packs.get(&pack_key(chunk.pack))?);
            }
            bytes.extend(chunk.cut_from(&self.cached[&chunk.pack])?);
        }
        Ok(String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')))
    }

    fn is_ignored(&mut self, tree: &Tree, path: &Path) -> Result<bool> {
        let mut ignores = Some(Ignores::default());
        for directory in path.ancestors().skip(1).collect::<Vec<_>>().into_iter().rev() {
            if !self.ignores.contains_key(directory) {
                let text = self
                    .text(tree.entries.get(directory.join(".gitignore").as_os_str()))?
                    .filter(|text| !text.is_empty());
                let outer = ignores.filter(|outer| !outer.hide(directory, true));
                let own = outer.map(|outer| text.map_or(outer.clone(), |text| outer.with(directory, text.as_bytes())));
                self.ignores.insert(directory.to_owned(), own);
            }
            ignores = self.ignores[directory].clone();
        }
        Ok(ignores.is_none_or(|ignores| ignores.hide(path, false)))
    }
}

fn same_content(old: Option<&Entry>, new: Option<&Entry>) -> bool {
    match (old, new) {
        (Some(Entry::File { mode: a, chunks: old, .. }), Some(Entry::File { mode: b, chunks: new, .. })) => {
            a & 0o100 == b & 0o100 && old.iter().map(|chunk| chunk.hash).eq(new.iter().map(|chunk| chunk.hash))
        }
        _ => old == new,
    }
}

pub async fn diff(blobs: &Blobs, from: Option<CheckpointId>, to: Option<CheckpointId>) -> Result<TurnDiff> {
    let blobs = blobs.clone();
    crate::blocking(move || {
        let mut reader = Reader { packs: Packs::new(&blobs), cached: HashMap::new(), ignores: HashMap::new() };
        let (before, after) = (Tree::load(&reader.packs, from)?, Tree::load(&reader.packs, to)?);
        let (mut files, mut budget) = (Vec::new(), limits::READ_BYTES);
        for path in before.entries.keys().chain(after.entries.keys()).collect::<BTreeSet<_>>() {
            let [old, new] = [&before, &after]
                .map(|tree| tree.entries.get(path).filter(|entry| !matches!(entry, Entry::Directory { .. })));
            if same_content(old, new) || reader.is_ignored(&after, Path::new(path))? {
                continue;
            }
            if files.len() == FILES {
                return Ok(TurnDiff { files, truncated: true });
            }
            let status = match (old, new) {
                (None, _) => FileStatus::Added,
                (_, None) => FileStatus::Deleted,
                _ => FileStatus::Modified,
            };
            let mut file =
                FileDiff { path: path.to_string_lossy().into_owned(), status, added: 0, deleted: 0, patch: None };
            if let Some((old, new)) = reader.text(old)?.zip(reader.text(new)?) {
                let lines = TextDiff::configure().timeout(PATIENCE).diff_lines(&old, &new);
                let count = |tag| lines.iter_all_changes().filter(|change| change.tag() == tag).count();
                (file.added, file.deleted) = (count(ChangeTag::Insert), count(ChangeTag::Delete));
                file.patch = Some(lines.unified_diff().to_string()).filter(|patch| patch.len() <= budget);
                budget -= file.patch.as_ref().map_or(0, String::len);
            }
            files.push(file);
        }
        Ok(TurnDiff { files, truncated: false })
    })
    .await
}
