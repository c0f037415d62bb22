use std::{collections::BTreeMap, fmt::Write, fs::File};

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, sinks};
use parking_lot::Mutex;
use remuda_proto::{
    cards::{CallCard, FileMatches, LineMatch, ResultCard, SearchResult},
    json,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Place, matcher, reading};
use crate::{Access, Effect, Outcome, Tool, generic};

const SHOWN: usize = 100;
const LINE_CHARS: usize = 200;
const MEMORY_BYTES: usize = 32 << 20;

#[derive(Deserialize)]
pub struct Grep {
    pattern: String,
    path: Option<String>,
    include: Option<String>,
}

/// The first matches by path, whatever order the threads found them in, and a count of all.
#[derive(Default)]
struct Matches {
    first: BTreeMap<String, Vec<LineMatch>>,
    total: u64,
}

fn searcher() -> Searcher {
    SearcherBuilder::new().binary_detection(BinaryDetection::quit(0)).heap_limit(Some(MEMORY_BYTES)).build()
}

fn search(
    searcher: &mut Searcher,
    regex: &RegexMatcher,
    file: &File,
    path: impl FnOnce() -> String,
    all: &Mutex<Matches>,
) {
    let (mut lines, mut count) = (Vec::new(), 0);
    let sink = sinks::Bytes(|line_number, line| {
        count += 1;
        if lines.len() < SHOWN {
            let start = String::from_utf8_lossy(&line[..line.len().min(4 * LINE_CHARS)]);
            lines.push(LineMatch { line_number, line: json::prefix(start.trim_end(), LINE_CHARS).to_owned() });
        }
        Ok(true)
    });
    // What was found before a line too long to hold still counts.
    let _ = searcher.search_reader(regex, file, sink);
    if count > 0 {
        let mut all = all.lock();
        all.total += count;
        all.first.insert(path(), lines);
        if all.first.len() > SHOWN {
            all.first.pop_last();
        }
    }
}

impl Tool for Grep {
    const NAME: &'static str = "grep";
    const DESCRIPTION: &'static str = "Search files for a regular expression (Rust syntax; start with (?i) to ignore case). \
        Skips binary files and what git ignores.";
    const ACCESS: Access = Access::Reads;

    fn parameters() -> (Value, &'static [&'static str]) {
        let properties = json!({
            "pattern": {"type": "string"},
            "path": {"type": "string", "description": "A directory or a file"},
            "include": {"type": "string", "description": "A glob, such as *.{ts,tsx}"},
        });
        (properties, &["pattern"])
    }

    fn effect(self) -> Result<Effect, String> {
        let include = self.include.as_deref().filter(|glob| !glob.is_empty()).map(matcher).transpose()?;
        let path = self.path.unwrap_or_default();
        Ok(reading(path.clone(), move |workspace, stop, place| {
            let regex = RegexMatcherBuilder::new()
                .multi_line(true)
                .crlf(true)
                .size_limit(MEMORY_BYTES)
                .dfa_size_limit(MEMORY_BYTES)
                .line_terminator(Some(b'\n'))
                .build(&self.pattern);
            let (regex, all) = (regex.map_err(std::io::Error::other)?, Mutex::<Matches>::default());
            match place {
                Place::File(file) => search(&mut searcher(), &regex, &file, || path, &all),
                Place::Directory(start) => workspace.files.search(
                    &start,
                    stop,
                    || (searcher(), regex.clone()),
                    |(searcher, regex), found| {
                        if include.as_ref().is_none_or(|glob| super::glob::selects(glob, &start, found.path))
                            && let Ok(file) = found.open()
                        {
                            search(searcher, regex, &file, || found.path.to_string_lossy().into_owned(), &all);
                        }
                    },
                )?,
            }
            Ok(all.into_inner().outcome())
        }))
    }

    fn call_card(self) -> CallCard {
        generic("Search", self.pattern)
    }

    fn result_card(self, _: &str, meta: &Value) -> Option<ResultCard> {
        SearchResult::deserialize(meta).ok().map(ResultCard::Search)
    }
}

impl Matches {
    fn outcome(self) -> Outcome {
        let (mut text, mut files, mut room) = (format!("Found {} matching lines.\n", self.total), Vec::new(), SHOWN);
        for (path, mut matches) in self.first {
            matches.truncate(room);
            room -= matches.len();
            if !matches.is_empty() {
                let _ = writeln!(text, "\n{path}");
                text.extend(matches.iter().map(|found| format!("{}: {}\n", found.line_number, found.line)));
                files.push(FileMatches { path, matches });
            }
        }
        let truncated = self.total > SHOWN as u64;
        if truncated {
            let _ = write!(text, "\n(These are the first {SHOWN}. Narrow the search to see others.)");
        }
        Outcome::of(text).with(&SearchResult::Matches { files, truncated, total: self.total })
    }
}
