use remuda_proto::cards::{CallCard, ResultCard, TextDiff};
use remuda_workspace::files::relative;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{EDIT_BYTES, about, text};
use crate::{Access, Effect, Outcome, Tool, output};

#[derive(Deserialize)]
pub struct Write {
    file_path: String,
    content: String,
}

impl Tool for Write {
    const NAME: &'static str = "write";
    const DESCRIPTION: &'static str =
        "Create a file, with any missing directories, or replace one whole. For a part of a file, use edit.";
    const ACCESS: Access = Access::Writes;

    fn parameters() -> (Value, &'static [&'static str]) {
        (json!({"file_path": {"type": "string"}, "content": {"type": "string"}}), &["file_path", "content"])
    }

    fn effect(self) -> Result<Effect, String> {
        let path = relative(&self.file_path).map_err(about(&self.file_path))?;
        Ok(Effect::files(move |workspace, _| {
            let old = workspace.files.read(&path, EDIT_BYTES).ok();
            // The model never saw the file's BOM and line endings, so they stay unless it wrote its own.
            let keep = |old: &Vec<u8>| {
                text::rewrite(old, |body| Ok(text::with_endings(&self.content, body, 0).as_bytes().to_vec())).ok()
            };
            let kept = old.as_ref().filter(|_| !self.content.contains(['\r', '\u{feff}'])).and_then(keep);
            workspace
                .write(&path, kept.as_deref().unwrap_or(self.content.as_bytes()))
                .map_err(about(&self.file_path))?;
            let done = format!("{} {}.", if old.is_some() { "Replaced" } else { "Created" }, self.file_path);
            let old_text = old.map(|old| output::cut(text::plain(&old).as_bytes(), None));
            Ok(Outcome::of(done).with(&json!({"path": self.file_path, "oldText": old_text})))
        }))
    }

    fn call_card(self) -> CallCard {
        CallCard::Diff { title: "Write".to_owned(), diffs: vec![self.diff(None)] }
    }

    fn result_card(self, _: &str, meta: &Value) -> Option<ResultCard> {
        Some(ResultCard::Diff { diffs: vec![self.diff(meta["oldText"].as_str())] })
    }
}

impl Write {
    fn diff(self, old: Option<&str>) -> TextDiff {
        TextDiff { path: self.file_path, old_text: old.map(str::to_owned), new_text: self.content }
    }
}
