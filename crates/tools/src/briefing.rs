//! What a workspace tells the agent: its `AGENTS.md`, and which skills it has.

use std::path::{Path, PathBuf};

use remuda_proto::{json, limits::KIB};
use remuda_workspace::files::Files;
use serde::Deserialize;

use crate::files::text;

const INSTRUCTIONS_BYTES: usize = 64 * KIB;
const SKILL_DIRECTORIES: [&str; 3] = [".agents/skills", ".dsh/skills", ".claude/skills"];
const SKILLS: usize = 100;
const FRONT_MATTER_BYTES: usize = 8 * KIB;

/// The file's name and text. Its name may be in any letter case.
pub fn instructions(files: &Files) -> Option<(String, String)> {
    let entries = files.list(Path::new("")).ok()?.entries;
    let named = |wanted: &str| entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(wanted));
    let name = &named("AGENTS.md").or_else(|| named("CLAUDE.md"))?.name;
    let bytes = files.read(Path::new(name), INSTRUCTIONS_BYTES).ok()?;
    let rest = if bytes.len() == INSTRUCTIONS_BYTES { "\n[The file goes on; read the rest.]" } else { "" };
    Some((name.clone(), format!("{}{rest}", text::plain(&bytes).trim()))).filter(|(_, text)| !text.is_empty())
}

pub struct SkillInfo {
    pub name: String,
    pub description: String,
    pub path: PathBuf,
}

#[derive(Default, Deserialize)]
struct FrontMatter {
    name: Option<String>,
    description: Option<String>,
}

/// A skill whose front matter cannot be read goes by its directory's name.
pub fn skills(files: &Files) -> Vec<SkillInfo> {
    let directories = SKILL_DIRECTORIES.iter().map(Path::new).flat_map(|parent| {
        files
            .list(parent)
            .into_iter()
            .flat_map(|listing| listing.entries)
            .map(|entry| (parent.join(&entry.name), entry.name))
    });
    let mut skills: Vec<SkillInfo> = Vec::new();
    for (directory, name) in directories.take(SKILLS) {
        let read = |file| Some((files.read(&directory.join(file), FRONT_MATTER_BYTES).ok()?, directory.join(file)));
        let Some((bytes, path)) = read("SKILL.md").or_else(|| read("skill.md")) else { continue };
        let start = text::plain(&bytes);
        let yaml = start.trim_start().strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
        let matter: FrontMatter = yaml.and_then(|(yaml, _)| serde_saphyr::from_str(yaml).ok()).unwrap_or_default();
        let name = json::prefix(matter.name.unwrap_or(name).trim(), 100).to_owned();
        if skills.iter().all(|skill| skill.name != name) {
            skills.push(SkillInfo {
                name,
                description: json::prefix(matter.description.unwrap_or_default().trim(), 1000).to_owned(),
                path,
            });
        }
    }
    skills
}
