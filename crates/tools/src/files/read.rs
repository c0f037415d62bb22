use std::{
    fmt::Write,
    fs::File,
    io::{self, BufRead, BufReader, Read as _},
};

use remuda_proto::{
    calls::EntryKind,
    cards::{CallCard, NumberedLine, ReadResult, ResultCard},
    json,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Place, reading};
use crate::{Access, Effect, Outcome, Tool, generic, output};

const LINES: u64 = 2000;
const LINE_CHARS: usize = 2000;
/// With room for the last line and the notes, it stays below what would be cut.
const PAGE_BYTES: usize = output::HEAD_BYTES + output::TAIL_BYTES - 200;

#[derive(Deserialize)]
pub struct Read {
    file_path: String,
    offset: Option<u64>,
    limit: Option<u64>,
}

impl Tool for Read {
    const NAME: &'static str = "read";
    const DESCRIPTION: &'static str =
        "Read a text file, with line numbers, or list a directory. A long file comes in pages.";
    const ACCESS: Access = Access::Reads;

    fn parameters() -> (Value, &'static [&'static str]) {
        let properties = json!({
            "file_path": {"type": "string"},
            "offset": {"type": "integer", "description": "First line, from 1"},
            "limit": {"type": "integer", "description": "Number of lines"},
        });
        (properties, &["file_path"])
    }

    fn effect(self) -> Result<Effect, String> {
        Ok(reading(self.file_path.clone(), move |workspace, _, place| match place {
            Place::File(file) => self.page(file),
            Place::Directory(path) => {
                let entries = workspace.files.list(&path)?.entries.into_iter();
                let names =
                    entries.map(|entry| entry.name + if entry.kind == EntryKind::Directory { "/\n" } else { "\n" });
                Ok(Outcome::of(format!("{} is a directory:\n{}", self.file_path, names.collect::<String>())))
            }
        }))
    }

    fn call_card(self) -> CallCard {
        generic("Read", self.file_path)
    }

    fn result_card(self, _: &str, meta: &Value) -> Option<ResultCard> {
        ReadResult::deserialize(meta).ok().map(ResultCard::Read)
    }
}

impl Read {
    /// Streams, so neither a huge file nor a huge line is ever in memory.
    fn page(self, file: File) -> io::Result<Outcome> {
        let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        let mut reader = BufReader::with_capacity(64 << 10, decoded);
        let start = reader.fill_buf()?;
        // A stray NUL does not make a file binary.
        if memchr::memchr_iter(0, start).count() > 8 + start.len() / 100 {
            return Err(io::Error::other("it is not a text file; look at it with bash"));
        }
        let (offset, limit) = (self.offset.unwrap_or(1).max(1), self.limit.unwrap_or(LINES).clamp(1, LINES));
        let (mut text, mut lines, mut total_lines, mut full) = (String::new(), Vec::new(), 0, false);
        while !reader.fill_buf()?.is_empty() {
            total_lines += 1;
            let mut line = Vec::new();
            if total_lines >= offset && !full {
                reader.by_ref().take(4 * LINE_CHARS as u64 + 4).read_until(b'\n', &mut line)?;
                let whole = String::from_utf8_lossy(&line);
                let whole = whole.trim_end_matches('\n').trim_end_matches('\r');
                let shown = json::prefix(whole, LINE_CHARS);
                let shown = if shown.len() < whole.len() { format!("{shown}[… line cut]") } else { shown.to_owned() };
                full = text.len() + shown.len() > PAGE_BYTES || lines.len() as u64 == limit;
                if !full {
                    let _ = writeln!(text, "{total_lines}: {shown}");
                    lines.push(NumberedLine { number: total_lines, text: shown });
                }
            }
            if !line.ends_with(b"\n") {
                reader.skip_until(b'\n')?;
            }
        }
        let _ = match offset.saturating_add(lines.len() as u64) {
            next if next <= total_lines => {
                write!(text, "\n(The file has {total_lines} lines. Go on with offset {next}.)")
            }
            _ => write!(text, "\n(End of file, {total_lines} lines.)"),
        };
        Ok(Outcome::of(text).with(&ReadResult { path: self.file_path, offset, lines, total_lines }))
    }
}
