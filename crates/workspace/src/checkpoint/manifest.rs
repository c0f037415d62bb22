//! The stored format of a checkpoint, and the tree that its layers add up to.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    path::PathBuf,
    time::SystemTime,
};

use rayon::prelude::*;
use remuda_proto::CheckpointId;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Packs, manifest_key};
use crate::{Error, Result};

const FORMAT: u8 = 1;
/// The most manifests that a restore reads.
const LAYERS: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Chunk {
    pub hash: [u8; 16],
    pub pack: Uuid,
    pub offset: u32,
    pub length: u32,
}

impl Chunk {
    pub fn cut_from<'a>(&self, pack: &'a [u8]) -> Result<&'a [u8]> {
        pack.get(self.offset as usize..).and_then(|rest| rest.get(..self.length as usize)).ok_or(Error::Damaged)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Entry {
    Directory { mode: u32 },
    File { mode: u32, modified: (i64, u32), chunks: Vec<Chunk> },
    Symlink { target: OsString },
}

impl Entry {
    pub fn chunks(&self) -> &[Chunk] {
        if let Self::File { chunks, .. } = self { chunks } else { &[] }
    }

    pub fn size(&self) -> u64 {
        self.chunks().iter().map(|chunk| u64::from(chunk.length)).sum()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    /// The manifests to apply before this one, lowest first.
    pub below: Vec<CheckpointId>,
    /// `None` removes a path.
    changes: Vec<(OsString, Option<Entry>)>,
    omitted: Vec<OsString>,
}

impl Manifest {
    pub(super) fn read(packs: &Packs, id: CheckpointId) -> Result<Self> {
        match packs.get(&manifest_key(id))?.split_first() {
            Some((&FORMAT, body)) => postcard::from_bytes(body).map_err(|_| Error::Damaged),
            _ => Err(Error::Damaged),
        }
    }

    pub fn packs(&self) -> BTreeSet<Uuid> {
        self.changes
            .iter()
            .filter_map(|(_, entry)| entry.as_ref())
            .flat_map(Entry::chunks)
            .map(|chunk| chunk.pack)
            .collect()
    }
}

pub struct Tree {
    /// In byte order, so a directory comes before what it holds.
    pub(super) entries: BTreeMap<OsString, Entry>,
    /// Caches, and what could not be read.
    pub omitted: Vec<PathBuf>,
    layers: Vec<CheckpointId>,
    /// The paths that differ from the lowest layer.
    touched: BTreeSet<OsString>,
    /// The inode of each local file whose content is known to be the entry's, and since when that is known.
    pub(super) inodes: std::collections::HashMap<OsString, u64>,
    pub checked: SystemTime,
}

impl Tree {
    pub(super) fn load(packs: &Packs, id: Option<CheckpointId>) -> Result<Self> {
        let (entries, omitted, layers, touched, inodes) = Default::default();
        let mut tree = Self { entries, omitted, layers, touched, inodes, checked: SystemTime::UNIX_EPOCH };
        let Some(id) = id else { return Ok(tree) };
        let top = Manifest::read(packs, id)?;
        let read_below =
            || top.below.par_iter().map(|id| Ok((*id, Manifest::read(packs, *id)?))).collect::<Result<Vec<_>>>();
        for (id, manifest) in
            crate::threads(top.below.len().clamp(1, 8))?.install(read_below)?.into_iter().chain([(id, top)])
        {
            tree.apply(id, manifest);
        }
        Ok(tree)
    }

    pub fn id(&self) -> Option<CheckpointId> {
        self.layers.last().copied()
    }

    pub fn bytes(&self) -> u64 {
        self.entries.values().map(Entry::size).sum()
    }

    fn apply(&mut self, id: CheckpointId, manifest: Manifest) {
        if manifest.below.is_empty() {
            self.touched.clear();
            self.entries = manifest.changes.into_iter().filter_map(|(path, entry)| Some((path, entry?))).collect();
        } else {
            for (path, entry) in manifest.changes {
                self.touched.insert(path.clone());
                drop(match entry {
                    Some(entry) => self.entries.insert(path, entry),
                    None => self.entries.remove(&path),
                });
            }
        }
        self.layers = [manifest.below, vec![id]].concat();
        self.omitted = manifest.omitted.into_iter().map(Into::into).collect();
    }

    /// Stores a new checkpoint. When the layers grow many, all but the lowest are merged, or all if little of that is left.
    pub(super) fn extend(
        &mut self,
        packs: &Packs,
        mut changes: BTreeMap<OsString, Option<Entry>>,
        omitted: Vec<PathBuf>,
    ) -> Result<()> {
        let mut below = self.layers.clone();
        if below.len() >= LAYERS {
            let whole = self.touched.len() > self.entries.len() / 2;
            below.truncate(usize::from(!whole));
            for path in self.touched.iter().chain(self.entries.keys().filter(|_| whole)) {
                changes.entry(path.clone()).or_insert_with(|| self.entries.get(path).cloned());
            }
        }
        let omitted = omitted.into_iter().map(Into::into).collect();
        let (id, manifest) =
            (CheckpointId::fresh(), Manifest { below, changes: changes.into_iter().collect(), omitted });
        packs.put(&manifest_key(id), &postcard::to_extend(&manifest, vec![FORMAT]).map_err(|_| Error::Damaged)?)?;
        self.apply(id, manifest);
        Ok(())
    }
}
