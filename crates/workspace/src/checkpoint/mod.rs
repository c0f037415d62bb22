//! Checkpoints: a workspace's state in the blob store.
//!
//! File contents are cut into chunks, which go into compressed packs. A manifest lists what changed since the
//! manifests below it, so saving costs what was changed and not what is there.

mod diff;
mod manifest;
mod restore;
mod save;
mod scan;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeSet, HashSet},
    time::Duration,
};

pub use diff::diff;
pub(crate) use manifest::Tree;
use remuda_proto::CheckpointId;
pub(crate) use restore::restore;
pub(crate) use save::save;
pub(crate) use scan::{Kind, scan};
use uuid::Uuid;

use crate::{Result, blobs::Blobs};

fn pack_key(pack: Uuid) -> String {
    format!("packs/{pack}")
}

fn manifest_key(id: CheckpointId) -> String {
    format!("checkpoints/{id}")
}

/// For the threads that read and write packs, which are not the runtime's.
struct Packs<'a> {
    blobs: &'a Blobs,
    runtime: tokio::runtime::Handle,
}

impl<'a> Packs<'a> {
    fn new(blobs: &'a Blobs) -> Self {
        Self { blobs, runtime: tokio::runtime::Handle::current() }
    }

    fn put(&self, key: &str, bytes: &[u8]) -> Result<()> {
        let mut compressor = zstd::bulk::Compressor::new(1)?;
        compressor.include_checksum(true)?;
        self.runtime.block_on(self.blobs.put(key, compressor.compress(bytes)?.into()))
    }

    fn get(&self, key: &str) -> Result<Vec<u8>> {
        zstd::decode_all(&self.runtime.block_on(self.blobs.get(key))?[..]).map_err(|_| crate::Error::Damaged)
    }
}

/// The keys of every object that these checkpoints need.
async fn needed(blobs: &Blobs, checkpoints: Vec<CheckpointId>) -> Result<BTreeSet<String>> {
    let blobs = blobs.clone();
    crate::blocking(move || {
        let (packs, mut keys, mut seen) = (Packs::new(&blobs), BTreeSet::new(), HashSet::new());
        let mut pending = checkpoints;
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                let manifest = manifest::Manifest::read(&packs, id)?;
                keys.insert(manifest_key(id));
                keys.extend(manifest.packs().into_iter().map(pack_key));
                pending.extend(manifest.below);
            }
        }
        Ok(keys)
    })
    .await
}

/// Gives `fork` checkpoints of `source`, under the same ids.
pub async fn copy(source: &Blobs, fork: &Blobs, ids: Vec<CheckpointId>) -> Result<()> {
    fork.copy_from(source, needed(source, ids).await?.into_iter().collect()).await
}

/// Deletes the packs and manifests that none of `kept` needs. Those younger than `age` stay, since they may belong to
/// a checkpoint that is about to be committed. Returns how many went.
pub async fn collect(blobs: &Blobs, kept: Vec<CheckpointId>, age: Duration) -> Result<usize> {
    let cutoff = remuda_proto::now() - age.as_millis() as i64;
    let objects = [blobs.list("packs").await?, blobs.list("checkpoints").await?].concat();
    let needed = needed(blobs, kept).await?;
    let garbage = objects
        .into_iter()
        .filter(|(key, object)| object.last_modified.timestamp_millis() < cutoff && !needed.contains(key));
    let garbage: Vec<_> = garbage.map(|(_, object)| object.location).collect();
    let count = garbage.len();
    blobs.delete(garbage).await.map(|()| count)
}
