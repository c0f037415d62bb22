//! The operator's plugins for the page: the ES modules in one directory, read at start-up.

use std::{collections::BTreeMap, io, path::Path, sync::Arc};

use axum::{
    extract::{self, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use remuda_proto::calls::{Plugin, Plugins};

use crate::Gateway;

/// Each module's revision and text, by its id.
#[derive(Default)]
pub struct PluginFiles(BTreeMap<String, (String, Bytes)>);

impl PluginFiles {
    pub fn read(dir: &Path) -> io::Result<Self> {
        let mut files = BTreeMap::new();
        for entry in std::fs::read_dir(dir)? {
            let path = entry?.path();
            let is_module = path
                .extension()
                .is_some_and(|kind| kind.eq_ignore_ascii_case("js") || kind.eq_ignore_ascii_case("mjs"));
            let id = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            if is_module && !id.starts_with('.') {
                let text = std::fs::read(&path)?;
                let revision = blake3::hash(&text).to_hex()[..16].to_owned();
                if files.insert(id.clone(), (revision, text.into())).is_some() {
                    return Err(io::Error::other(format!("two plugins are named {id}")));
                }
            }
        }
        Ok(Self(files))
    }

    pub(crate) fn manifest(&self) -> Plugins {
        let plugin = |(id, (revision, _)): (&String, &(String, _))| Plugin {
            id: id.clone(),
            url: format!("plugins/{revision}.js"),
            revision: revision.clone(),
        };
        Plugins { plugins: self.0.iter().map(plugin).collect() }
    }
}

pub(crate) async fn serve(State(gateway): State<Arc<Gateway>>, extract::Path(name): extract::Path<String>) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "text/javascript; charset=utf-8"),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
    ];
    match gateway.plugins.0.values().find(|(revision, _)| name.strip_suffix(".js") == Some(revision)) {
        Some((_, text)) => (headers, text.clone()).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}
