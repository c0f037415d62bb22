use remuda_proto::cards::{CallCard, ResultCard, TextDiff};
use remuda_workspace::files::relative;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{EDIT_BYTES, about, text};
use crate::{Access, Effect, Outcome, Tool};

#[derive(Deserialize)]
pub struct Edit {
    file_path: String,
    old_string: String,
    new_string: String,
    replace_all: Option<bool>,
}

impl Tool for Edit {
    const NAME: &'static str = "edit";
    const DESCRIPTION: &'static str = "Replace exact text in a file. old_string must occur once, unless replace_all is set. \
        Leave out the line numbers that read shows.";
    const ACCESS: Access = Access::Writes;

    fn parameters() -> (Value, &'static [&'static str]) {
        let text = json!({"type": "string"});
        let properties =
            json!({"file_path": text, "old_string": text, "new_string": text, "replace_all": {"type": "boolean"}});
        (properties, &["file_path", "old_string", "new_string"])
    }

    fn effect(self) -> Result<Effect, String> {
        let path = relative(&self.file_path).map_err(about(&self.file_path))?;
        Ok(Effect::files(move |workspace, _| {
            let file = workspace.files.read(&path, EDIT_BYTES + 1).map_err(about(&self.file_path))?;
            if file.len() > EDIT_BYTES {
                return Err(format!("{} is larger than {} MiB; change it with bash", self.file_path, EDIT_BYTES >> 20));
            }
            let all = self.replace_all == Some(true);
            let edited = text::rewrite(&file, |body| text::replace(body, &self.old_string, &self.new_string, all))?;
            workspace.write(&path, &edited).map_err(about(&self.file_path))?;
            Ok(Outcome::of(format!("Edited {}.", self.file_path))
                .with(&json!({"path": self.file_path, "diffs": self.diffs()})))
        }))
    }

    fn call_card(self) -> CallCard {
        let title = if self.replace_all == Some(true) { "Edit every occurrence" } else { "Edit" };
        CallCard::Diff { title: title.to_owned(), diffs: self.diffs() }
    }

    fn result_card(self, _: &str, _: &Value) -> Option<ResultCard> {
        Some(ResultCard::Diff { diffs: self.diffs() })
    }
}

impl Edit {
    fn diffs(&self) -> Vec<TextDiff> {
        vec![TextDiff {
            path: self.file_path.clone(),
            old_text: Some(self.old_string.clone()),
            new_text: self.new_string.clone(),
        }]
    }
}
