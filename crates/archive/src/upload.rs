//! What somebody brings: a ZIP, or one log alone.

use std::{
    collections::HashMap,
    io::{self, Read, Seek},
};

use remuda_proto::{BlobId, Error, json, limits};
use zip::ZipArchive;

use crate::layout::{self, format_of};

const DIRECTORY: u32 = 0o040_755;

/// One entry of an upload.
#[derive(Clone)]
pub struct Item {
    index: usize,
    /// Safe to show, and to use as a relative path.
    pub name: String,
    pub mode: u32,
    pub bytes: u64,
}

enum Container<R> {
    Zip(ZipArchive<R>),
    Alone(R),
}

pub struct Upload<R> {
    container: Container<R>,
    /// The session's own comes first.
    pub logs: Vec<Item>,
    pub blobs: HashMap<BlobId, Item>,
    /// Named from the working directory.
    pub files: Vec<Item>,
}

pub(crate) fn expands_too_far() -> Error {
    Error::too_large(format!("the archive expands to more than {} bytes", limits::IMPORT_EXPANDED_BYTES))
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the ZIP cannot be read: {error}. It may be cut short; export it again"))
}

fn items<R: Read + Seek>(zip: &mut ZipArchive<R>) -> Result<Vec<Item>, Error> {
    if zip.len() > limits::IMPORT_ENTRIES {
        return Err(Error::too_large(format!("the archive has more than {} entries", limits::IMPORT_ENTRIES)));
    }
    let (mut items, mut total) = (Vec::new(), 0_u64);
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index).map_err(unreadable)?;
        // Some programs on Windows write backslashes.
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let name = if name.contains('/') { name } else { name.replace('\\', "/") };
        let name = name.trim_start_matches("./").to_owned();
        if name.len() > limits::NAME_BYTES
            || name.starts_with('/')
            || name.contains('\0')
            || name.split('/').any(|part| part == "..")
        {
            return Err(Error::invalid(format!(
                "the archive has an entry with an unsafe name: {:?}",
                json::prefix(&name, 100)
            )));
        }
        total = total.saturating_add(entry.size());
        if !name.starts_with("__MACOSX/") {
            let mode = if name.ends_with('/') { DIRECTORY } else { entry.unix_mode().unwrap_or(0o644) };
            items.push(Item { index, name, mode, bytes: entry.size() });
        }
    }
    if total > limits::IMPORT_EXPANDED_BYTES { Err(expands_too_far()) } else { Ok(items) }
}

impl<R: Read + Seek> Upload<R> {
    pub fn open(mut file: R) -> Result<Self, Error> {
        let mut start = Vec::new();
        file.rewind().and_then(|()| file.by_ref().take(2).read_to_end(&mut start)).map_err(unreadable)?;
        let (mut blobs, mut files, mut logs) = (HashMap::new(), Vec::new(), Vec::new());
        if start != b"PK" {
            logs.push(Item { index: 0, name: String::new(), mode: 0, bytes: 0 });
            return Ok(Self { container: Container::Alone(file), logs, blobs, files });
        }
        let mut zip = ZipArchive::new(file).map_err(unreadable)?;
        let mut all = items(&mut zip)?;
        // Beside an older log, dsh leaves the same in the newest format. An archive that was packed again has a folder on top.
        all.sort_by_cached_key(|item| (item.name.matches('/').count(), std::cmp::Reverse(format_of(&item.name))));
        let own = all.iter().find(|item| format_of(&item.name).is_some());
        let own = own.ok_or_else(|| Error::invalid(format!("the ZIP holds no {}", layout::LOG)))?;
        let top = own.name[..own.name.rfind('/').map_or(0, |slash| slash + 1)].to_owned();
        let mut folders = std::collections::HashSet::new();
        for item in &all {
            let Some(name) = item.name.strip_prefix(&top) else { continue };
            let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
            if let Some(path) = name.strip_prefix(layout::WORKSPACE) {
                files.push(Item { name: path.to_owned(), ..*item });
            } else if let Some(id) = layout::blob_at(name).filter(|_| item.mode != DIRECTORY) {
                blobs.insert(id, item.clone());
            } else if (folder.is_empty() || folder.starts_with("subagents/"))
                && format_of(name).is_some()
                && folders.insert(folder)
            {
                logs.push(item.clone());
            }
        }
        if logs.len() > limits::IMPORT_SESSIONS {
            return Err(Error::too_large(format!("the archive has more than {} sessions", limits::IMPORT_SESSIONS)));
        }
        if let Some(large) = blobs.values().chain(&files).find(|item| item.bytes > limits::UPLOAD_BYTES as u64) {
            return Err(Error::too_large(format!(
                "{:?} has more than {} bytes",
                json::prefix(&large.name, 200),
                limits::UPLOAD_BYTES
            )));
        }
        Ok(Self { container: Container::Zip(zip), logs, blobs, files })
    }

    /// It gives no more than the archive has declared.
    pub fn read(&mut self, item: &Item) -> Result<Box<dyn Read + '_>, Error> {
        Ok(match &mut self.container {
            Container::Zip(zip) => {
                Box::new(Declared { entry: zip.by_index(item.index).map_err(unreadable)?, left: item.bytes })
            }
            Container::Alone(file) => Box::new(file.rewind().map(|()| file).map_err(unreadable)?),
        })
    }

    pub fn bytes(&mut self, item: &Item) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.read(item)?.read_to_end(&mut bytes).map(|_| bytes).map_err(unreadable)
    }
}

struct Declared<R> {
    entry: R,
    left: u64,
}

impl<R: Read> Read for Declared<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // An entry that ends early is damage, and not a log's torn end.
        let count = self.entry.read(buffer).map_err(io::Error::other)?;
        self.left =
            self.left.checked_sub(count as u64).ok_or_else(|| io::Error::other("an entry is larger than it says"))?;
        Ok(count)
    }
}
