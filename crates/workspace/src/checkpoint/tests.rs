use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    time::Duration,
};

use proptest::{prelude::*, test_runner::RngSeed};
use remuda_proto::SessionId;
use tempfile::TempDir;

use super::*;
use crate::{blobs::BlobStore, files::Files};

struct Bench {
    dir: TempDir,
    blobs: Blobs,
    runtime: tokio::runtime::Runtime,
}

impl Bench {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let store = BlobStore::open(&url::Url::from_file_path(dir.path().join("blobs")).unwrap()).unwrap();
        Self { blobs: store.of(SessionId::fresh()), runtime: tokio::runtime::Runtime::new().unwrap(), dir }
    }

    fn open(&self, name: &str, id: Option<CheckpointId>) -> (PathBuf, Files, Tree) {
        let path = self.dir.path().join(name);
        fs::create_dir_all(&path).unwrap();
        let (files, _inside) = (Files::at(&path, None).unwrap(), self.runtime.enter());
        let tree = restore(&files, &self.blobs, id, std::time::SystemTime::UNIX_EPOCH).unwrap();
        (path, files, tree)
    }

    fn save(&self, files: &Files, tree: &mut Tree) {
        let _inside = self.runtime.enter();
        save(files, &self.blobs, tree, u64::MAX).unwrap();
    }

    fn stored_bytes(&self) -> usize {
        contents(&self.dir.path().join("blobs")).values().map(|(_, bytes)| bytes.len()).sum()
    }
}

/// Every path with its type, mode and content, read without any code of this crate.
fn contents(root: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let (mut all, mut pending) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(dir) = pending.pop() {
        for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
            let meta = path.symlink_metadata().unwrap();
            let bytes = match fs::read_link(&path) {
                Ok(target) => target.into_os_string().into_encoded_bytes(),
                Err(_) => fs::read(&path).unwrap_or_default(),
            };
            pending.extend(meta.is_dir().then(|| path.clone()));
            all.insert(path.strip_prefix(root).unwrap().to_owned(), (meta.permissions().mode(), bytes));
        }
    }
    all
}

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    bytes
}

/// Changes may fail, as a write to a directory does. Whatever they leave must be saved.
fn change(root: &Path, (kind, a, b, byte): (u8, &str, &str, u8)) {
    let (path, other) = (root.join(a), root.join(b));
    let _ = match kind {
        0..=2 => fs::write(path, [byte; 3]),
        3 => fs::write(path, []),
        4 | 5 => fs::create_dir_all(path),
        6 => symlink(format!("dangling/{byte}"), path),
        7 => fs::rename(path, other),
        8 => fs::set_permissions(path, PermissionsExt::from_mode(0o700 | u32::from(byte & 0o77))),
        _ => fs::remove_dir_all(&path).or_else(|_| fs::remove_file(path)),
    };
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_checkpoint_is_restored_exactly_over_any_other(
        changes in prop::collection::vec((0..10u8, 0..8usize, 0..8usize, any::<u8>()), 60..140),
    ) {
        let names = ["a", "a/x", "a/x/y", "a.b", "b", "b/x", ".git/HEAD", "é\n"];
        let bench = Bench::new();
        let (root, files, mut tree) = bench.open("first", None);
        let mut history = Vec::new();
        for (kind, a, b, byte) in changes {
            change(&root, (kind, names[a], names[b], byte));
            bench.save(&files, &mut tree);
            history.push((tree.id(), contents(&root)));
        }
        for (id, expected) in history.iter().rev().step_by(7) {
            prop_assert_eq!(&contents(&bench.open("second", *id).0), expected);
        }
    }
}

#[test]
fn a_restore_undoes_a_change_that_kept_the_size_and_the_time() {
    let bench = Bench::new();
    let (path, files, mut tree) = bench.open("a", None);
    fs::write(path.join("file"), "old").unwrap();
    bench.save(&files, &mut tree);
    let time = path.join("file").metadata().unwrap().modified().unwrap();
    fs::write(path.join("file"), "new").unwrap();
    fs::File::open(path.join("file")).unwrap().set_modified(time).unwrap();
    let _inside = bench.runtime.enter();
    restore(&files, &bench.blobs, tree.id(), tree.checked).unwrap();
    assert_eq!(fs::read(path.join("file")).unwrap(), b"old");
}

#[test]
fn a_small_change_to_a_large_file_stores_one_chunk_and_no_change_stores_nothing() {
    let bench = Bench::new();
    let (root, files, mut tree) = bench.open("first", None);
    let mut large = [noise(6 << 20), vec![0; 3 << 20]].concat();
    fs::write(root.join("large"), &large).unwrap();
    bench.save(&files, &mut tree);
    let (id, before) = (tree.id(), bench.stored_bytes());
    bench.save(&files, &mut tree);
    assert_eq!((tree.id(), bench.stored_bytes()), (id, before));

    large[3 << 20] ^= 1;
    fs::write(root.join("large"), &large).unwrap();
    bench.save(&files, &mut tree);
    assert!(bench.stored_bytes() - before < (1 << 20) + 4096);
    assert!(fs::read(bench.open("second", tree.id()).0.join("large")).unwrap() == large);
}

#[test]
fn a_cache_is_left_out_unless_git_tracks_it() {
    let bench = Bench::new();
    let (root, files, mut tree) = bench.open("first", None);
    for path in ["web/node_modules/a.js", "vendor/node_modules/b.js", "target/CACHEDIR.TAG", "ignored.log"] {
        files.write(Path::new(path), b"x").unwrap();
    }
    files.write(Path::new(".git/index"), b"DIRC\0\0\0\x02..vendor/node_modules/b.js\0").unwrap();
    bench.save(&files, &mut tree);
    let (second, _, restored) = bench.open("second", tree.id());
    assert_eq!(restored.omitted, ["target", "web/node_modules"].map(PathBuf::from));
    assert!(second.join("vendor/node_modules/b.js").exists() && second.join("ignored.log").exists());
    assert!(!second.join("web/node_modules").exists());
    bench.open("first", tree.id());
    assert!(root.join("web/node_modules/a.js").exists(), "a local cache was thrown away");
}

#[test]
fn collection_keeps_what_a_kept_checkpoint_needs_and_whatever_is_young() {
    let bench = Bench::new();
    let (root, files, mut tree) = bench.open("first", None);
    let ids = ["kept", "never committed"].map(|name| {
        fs::write(root.join(name), name).unwrap();
        bench.save(&files, &mut tree);
        tree.id().unwrap()
    });
    let collect = |age| bench.runtime.block_on(collect(&bench.blobs, vec![ids[0]], age)).unwrap();
    assert_eq!(collect(Duration::from_secs(60)), 0);
    while collect(Duration::ZERO) == 0 {}
    assert_eq!(
        contents(&bench.open("second", Some(ids[0])).0).into_keys().collect::<Vec<_>>(),
        [PathBuf::from("kept")]
    );
}

#[test]
fn a_tree_deeper_than_any_path_is_saved_in_part_and_can_be_removed() {
    let bench = Bench::new();
    let (root, files, mut tree) = bench.open("first", None);
    let mut dir = files.dir.try_clone().unwrap();
    for _ in 0..600 {
        dir.create_dir("a-long-name").unwrap();
        dir = dir.open_dir("a-long-name").unwrap();
    }
    bench.save(&files, &mut tree);
    assert_eq!(tree.omitted.len(), 1);
    bench.open("first", None);
    assert_eq!(fs::read_dir(root).unwrap().count(), 0);
}
