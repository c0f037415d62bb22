//! How a tool's call and result are shown. A view is derived on delivery and never stored.

use macro_rules_attribute::apply;

use crate::{BlobId, wire, wire_enum};

#[apply(wire_enum!)]
#[serde(tag = "for", content = "view")]
pub enum ToolView {
    Call(CallCard),
    Result(ResultCard),
}

#[apply(wire_enum!)]
#[serde(tag = "card")]
pub enum CallCard {
    /// `title` says what is done, and `detail` to what.
    Generic {
        title: String,
        detail: Option<String>,
    },
    Terminal {
        command: String,
        description: Option<String>,
        cwd: Option<String>,
        background: bool,
    },
    Diff {
        title: String,
        diffs: Vec<TextDiff>,
    },
}

#[apply(wire_enum!)]
#[serde(tag = "card")]
pub enum ResultCard {
    Generic {
        text: String,
        /// The subagent that did the work.
        session_id: Option<String>,
    },
    /// `whole` is all of an output that was cut.
    Terminal {
        output: String,
        exit_code: Option<i32>,
        whole: Option<BlobId>,
    },
    Diff {
        diffs: Vec<TextDiff>,
    },
    Search(SearchResult),
    Read(ReadResult),
    Web(WebResult),
}

#[apply(wire!)]
pub struct TextDiff {
    pub path: String,
    /// Absent for a new file.
    pub old_text: Option<String>,
    pub new_text: String,
}

#[apply(wire_enum!)]
#[serde(tag = "shape")]
pub enum SearchResult {
    Matches { files: Vec<FileMatches>, truncated: bool, total: u64 },
    Paths { paths: Vec<String>, truncated: bool, total: u64 },
}

#[apply(wire!)]
pub struct FileMatches {
    pub path: String,
    pub matches: Vec<LineMatch>,
}

#[apply(wire!)]
pub struct LineMatch {
    pub line_number: u64,
    pub line: String,
}

#[apply(wire!)]
pub struct ReadResult {
    pub path: String,
    pub offset: u64,
    pub lines: Vec<NumberedLine>,
    pub total_lines: u64,
}

#[apply(wire!)]
pub struct NumberedLine {
    pub number: u64,
    pub text: String,
}

#[apply(wire_enum!)]
#[serde(tag = "kind")]
pub enum WebResult {
    Search { sources: Vec<WebSource> },
    Fetch { url: String, status: u16, excerpt: String, whole: Option<BlobId> },
}

#[apply(wire!)]
pub struct WebSource {
    pub url: String,
    #[serde(default)]
    pub title: String,
    #[serde(default, alias = "content")]
    pub snippet: String,
}
