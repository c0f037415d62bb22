//! What the host tells the model besides the conversation. Each part is appended when it changes and never edited,
//! so the start of every request stays the same and providers' caches hit.

use std::time::{Duration, UNIX_EPOCH};

use remuda_proto::{
    events::Permission,
    message::{Block, Message, Reference, Role, Source},
};
use remuda_tools::briefing;
use remuda_workspace::files::Files;

use super::{Session, errand::Task};

const SYSTEM_PROMPT: &str = include_str!("system_prompt.md");
const SUBAGENT_PROMPT: &str =
    "Another agent gave you this task and gets only your last message, so make that a full report.";
const INSTRUCTIONS: &str = "workspace-instructions";
const SKILLS: &str = "skill-catalog";
const IMPORTED: &str = "session-imported";
const RUNTIME: &str = "runtime-context";

/// The workspace is read once for each turn.
#[derive(Default)]
pub enum Briefing {
    #[default]
    Unread,
    Reading {
        _task: Task,
    },
    Read(Vec<Part>),
}

/// A part of the standing context, which may be absent.
pub struct Part {
    kind: &'static str,
    summary: String,
    text: Option<String>,
}

/// Context from the host. The tag tells the model that no person wrote it.
pub fn injected(kind: &str, summary: &str, text: &str) -> Message {
    let source = Source { summary: Some(summary.to_owned()), ..Source::of(kind) };
    Message::new(Role::User, vec![Block::text(format!("<{kind}>\n{text}\n</{kind}>"))], source)
}

/// Takes the transcripts out of a prompt's references, as messages of their own.
pub fn referenced(prompt: &mut Message) -> Vec<Message> {
    let message = |reference: &mut Reference| {
        let title = reference.title.as_deref().unwrap_or("Untitled");
        let text = format!(
            "The next message refers to another session, {title:?}. This is its end:\n\n{}",
            reference.transcript.take()?
        );
        let mut message = injected("session-reference", &format!("Session: {title}"), &text);
        message.source.references = Some(vec![reference.clone()]);
        Some(message)
    };
    prompt.source.references.iter_mut().flatten().filter_map(message).collect()
}

fn read(files: &Files) -> Vec<Part> {
    let (name, text) = briefing::instructions(files).unzip();
    let name = name.unwrap_or_else(|| "AGENTS.md".to_owned());
    let text = text.map(|text| format!("The project's {name}, which you should follow:\n\n{text}"));
    let skills = briefing::skills(files);
    let list: String = skills.iter().map(|skill| format!("\n- {}: {}", skill.name, skill.description)).collect();
    let list =
        (!skills.is_empty()).then(|| format!("Load one of these with the skill tool when it fits the task:{list}"));
    vec![
        Part { kind: INSTRUCTIONS, summary: name, text },
        Part { kind: SKILLS, summary: format!("Skills: {}", skills.len()), text: list },
    ]
}

impl Session {
    pub(super) fn system_message(&self) -> Message {
        let began = httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_millis(self.header.created_at.unsigned_abs()));
        let role = if self.header.delegation_depth > 0 { SUBAGENT_PROMPT } else { "" };
        // The day alone, so that sessions share a cached prefix.
        let text = format!("{SYSTEM_PROMPT}\nThis session began on {}. {role}", &began[..16]);
        Message::new(Role::System, vec![Block::text(text.trim_end())], Source::of("system-prompt"))
    }

    /// What the workspace has to say, or `None` while that is being read. One that was never written to costs nothing.
    pub(super) fn workspace_briefing(&mut self) -> Option<Vec<Part>> {
        match std::mem::take(&mut self.briefing) {
            Briefing::Read(parts) => return Some(parts),
            Briefing::Unread if self.lease.family.head().is_none() => return Some(Vec::new()),
            reading @ Briefing::Reading { .. } => self.briefing = reading,
            Briefing::Unread => {
                let _task = self.send_on(async |errand| {
                    // If the files cannot be had, the first tool says why.
                    let parts = match errand.workspace().await {
                        Ok(workspace) => {
                            tokio::task::spawn_blocking(move || read(&workspace.files)).await.unwrap_or_default()
                        }
                        Err(_) => Vec::new(),
                    };
                    errand.act(|session| session.briefing = Briefing::Read(parts)).await;
                });
                self.briefing = Briefing::Reading { _task };
            }
        }
        None
    }

    /// The parts that differ from what the model was last told.
    pub(super) fn news(&self, mut parts: Vec<Part>) -> Vec<Message> {
        let repository = self.lease.family.rules().repository.map(|url| format!("The workspace is a clone of {url}."));
        let permission = match self.permission() {
            Permission::ReadOnly => {
                Some("The workspace is read-only: you can read and run commands, and change no file.")
            }
            Permission::Ask => {
                Some("A person approves each command and each change to a file, so make them few and clear.")
            }
            Permission::WorkspaceWrite => None,
        };
        let facts: Vec<_> = repository.as_deref().into_iter().chain(permission).collect();
        let text = (!facts.is_empty()).then(|| facts.join("\n"));
        parts.insert(0, Part { kind: RUNTIME, summary: "Repository and permissions".to_owned(), text });
        let moved = self.state.files.imported_from.as_ref().map(|cwd| {
            let cwd = if cwd.is_empty() { "its working directory".to_owned() } else { format!("{cwd:?}") };
            format!(
                "This session was imported from another machine. What was {cwd} is now /workspace, and its files may not \
                 have come along, so look before you rely on one. Use only the tools that you are offered now. In place of \
                 the instructions at its start:\n\n{SYSTEM_PROMPT}"
            )
        });
        parts.insert(0, Part { kind: IMPORTED, summary: "The session was imported".to_owned(), text: moved });

        let message = |Part { kind, summary, text }: Part| {
            let told = self.state.briefing.0.get(kind).map(|(digest, _)| digest);
            let text = text.or(told.map(|_| "What this said before no longer holds.".to_owned()))?;
            let digest = blake3::hash(text.as_bytes()).to_hex()[..16].to_owned();
            let mut message = injected(kind, &summary, &text);
            (told != Some(&digest)).then(|| message.source.digest = Some(digest)).map(|()| message)
        };
        parts.into_iter().filter_map(message).collect()
    }
}
