//! The tools that work on files. They run in the host, confined to the workspace.

pub mod edit;
pub mod glob;
pub mod grep;
pub mod read;
pub mod skill;
pub mod text;
pub mod write;

use std::{fs::File, io, path::PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use remuda_proto::BlobId;
use remuda_workspace::{Workspace, files::relative};
use tokio_util::sync::CancellationToken;

use crate::{Effect, Outcome, output};

/// The largest file that is edited in memory.
const EDIT_BYTES: usize = 32 << 20;

fn about(path: &str) -> impl Fn(io::Error) -> String {
    move |error| match error.kind() {
        io::ErrorKind::NotFound => format!("{path}: there is no such file or directory"),
        _ => format!("{path}: {error}"),
    }
}

enum Place {
    File(File),
    Directory(PathBuf),
}

/// Work on a path in the workspace, or on one of the session's blobs.
fn reading(
    path: String,
    work: impl FnOnce(&Workspace, &CancellationToken, Place) -> io::Result<Outcome> + Send + 'static,
) -> Effect {
    Effect::Files(Box::new(|(workspace, stop)| {
        Box::pin(async move {
            let blob = match output::blobs_in(&path).next().filter(|_| path.starts_with(BlobId::DIRECTORY)) {
                Some(id) => {
                    Some(workspace.fetch(&id).await.map_err(|_| format!("{path}: this session has no such blob"))?)
                }
                None => None,
            };
            let inside = path.clone();
            let done = remuda_workspace::blocking(move || {
                let place = match (blob, relative(&inside)) {
                    (Some(file), _) => Place::File(file),
                    (None, Ok(path)) if workspace.files.is_directory(&path) => Place::Directory(path),
                    (None, path) => Place::File(workspace.files.open(&path?)?),
                };
                work(&workspace, &stop, place)
            });
            done.await.map_err(about(&path))
        })
    }))
}

/// As in a `.gitignore`, a pattern with no slash matches at any depth.
fn matcher(pattern: &str) -> Result<GlobMatcher, String> {
    let inside = pattern.strip_prefix(remuda_workspace::ROOT).and_then(|rest| rest.strip_prefix('/'));
    let anchored = inside.or(pattern.strip_prefix("./")).or(pattern.contains('/').then_some(pattern));
    let pattern = anchored.map_or_else(|| format!("**/{pattern}"), str::to_owned);
    // The library panics on a pattern that is too large to compile.
    if pattern.len() > 1000 {
        return Err("the pattern is longer than 1000 bytes".to_owned());
    }
    Ok(GlobBuilder::new(&pattern).literal_separator(true).build().map_err(|error| error.to_string())?.compile_matcher())
}
