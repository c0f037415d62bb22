use std::{io, path::Path};

use globset::GlobMatcher;
use remuda_proto::cards::{CallCard, ResultCard, SearchResult};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Place, matcher, reading};
use crate::{Access, Effect, Outcome, Tool, generic};

const SHOWN: usize = 200;

#[derive(Deserialize)]
pub struct Glob {
    pattern: String,
    path: Option<String>,
}

/// Models write a pattern from the search's directory or from the workspace, and both work.
pub fn selects(glob: &GlobMatcher, start: &Path, path: &Path) -> bool {
    glob.is_match(path)
        || (!start.as_os_str().is_empty() && path.strip_prefix(start).is_ok_and(|below| glob.is_match(below)))
}

impl Tool for Glob {
    const NAME: &'static str = "glob";
    const DESCRIPTION: &'static str = "Find files by a pattern such as src/**/*.rs. Skips what git ignores.";
    const ACCESS: Access = Access::Reads;

    fn parameters() -> (Value, &'static [&'static str]) {
        (json!({"pattern": {"type": "string"}, "path": {"type": "string", "description": "A directory"}}), &["pattern"])
    }

    fn effect(self) -> Result<Effect, String> {
        let glob = matcher(&self.pattern)?;
        Ok(reading(self.path.unwrap_or_default(), move |workspace, stop, place| {
            let Place::Directory(start) = place else { return Err(io::Error::other("it is not a directory")) };
            let (paths, total) = workspace.files.find(&start, stop, SHOWN, |path| selects(&glob, &start, path))?;
            let truncated = total > SHOWN as u64;
            let text = format!(
                "Found {total} files{}.\n{}",
                if truncated { ", and these are the first" } else { "" },
                paths.join("\n")
            );
            Ok(Outcome::of(text).with(&SearchResult::Paths { paths, truncated, total }))
        }))
    }

    fn call_card(self) -> CallCard {
        generic("Find files", self.pattern)
    }

    fn result_card(self, _: &str, meta: &Value) -> Option<ResultCard> {
        SearchResult::deserialize(meta).ok().map(ResultCard::Search)
    }
}
