//! Prints a session. Everything in it passes [`inert`] on its way out.

use std::io::{self, Write};

use remuda_proto::{
    calls::EventRecord,
    cards::{CallCard, ToolView},
    events::{Body, EndReason},
    json,
};

use crate::table::inert;

const RESULT_LINES: usize = 6;
const LINE_CHARS: usize = 200;

#[derive(Default)]
pub struct Transcript {
    /// The attempt that is being printed, and its text so far.
    attempt: Option<(String, String)>,
    mid_line: bool,
}

/// All of what a call would do, as an approval must show it.
pub fn describe(card: &CallCard) -> String {
    match card {
        CallCard::Terminal { command, cwd, .. } => format!("{}$ {command}", cwd.as_deref().unwrap_or_default()),
        CallCard::Generic { title, detail } => format!("{title} {}", detail.as_deref().unwrap_or_default()),
        CallCard::Diff { title, diffs } => diffs.iter().fold(title.clone(), |text, diff| {
            let old = diff.old_text.iter().flat_map(|text| text.lines()).map(|line| format!("\n- {line}"));
            text + &old.chain(diff.new_text.lines().map(|line| format!("\n+ {line}"))).collect::<String>()
        }),
    }
}

fn excerpt(text: &str, indent: &str) -> String {
    let (lines, more) = (text.lines().take(RESULT_LINES), text.lines().count().saturating_sub(RESULT_LINES));
    let lines = lines.map(|line| format!("{indent}{}", json::prefix(line, LINE_CHARS)));
    lines.chain((more > 0).then(|| format!("{indent}… and {more} more lines"))).collect::<Vec<_>>().join("\n")
}

impl Transcript {
    fn print(&mut self, text: &str) -> io::Result<()> {
        let (text, mut out) = (inert(text), io::stdout().lock());
        self.mid_line = if text.is_empty() { self.mid_line } else { !text.ends_with('\n') };
        out.write_all(text.as_bytes()).and_then(|()| out.flush())
    }

    pub fn line(&mut self, text: &str) -> io::Result<()> {
        self.print(&format!("{}{text}\n", if self.mid_line { "\n" } else { "" }))
    }

    /// Prints what of an attempt's text is new.
    pub fn text(&mut self, attempt: &str, text: &str, whole: bool) -> io::Result<()> {
        if self.attempt.take_if(|(open, _)| open != attempt).is_some() {
            self.line("[the reply starts again]")?;
        }
        let (_, printed) = self.attempt.get_or_insert_with(|| (attempt.to_owned(), String::new()));
        let new = if whole { text.strip_prefix(printed.as_str()).unwrap_or(text) } else { text };
        printed.push_str(new);
        self.print(new)
    }

    pub fn event(&mut self, EventRecord { event, view }: &EventRecord) -> io::Result<()> {
        let line = match (&event.body, view) {
            (Body::UserMessage(message), _) if message.is_human() => {
                format!("\n{}> {}\n", message.source.author.as_ref().map_or("", |author| &author.name), message.text())
            }
            (Body::AssistantMessage(reply), _) => {
                self.text(
                    reply.attempt_id.as_deref().unwrap_or_default(),
                    &reply.message.texts().collect::<String>(),
                    true,
                )?;
                self.attempt = None;
                return if self.mid_line { self.print("\n") } else { Ok(()) };
            }
            (Body::ToolCall(_), Some(ToolView::Call(card))) => {
                format!("* {}", excerpt(&describe(card), "  ").trim_start())
            }
            (Body::ToolResult(result), _) => {
                excerpt(&result.message.text(), if result.message.is_error == Some(true) { "  ! " } else { "  | " })
            }
            (Body::ApprovalDecided(decided), _) => {
                format!(
                    "[{}{}]",
                    json::name(&decided.outcome),
                    decided.by.as_ref().map_or_else(String::new, |by| format!(" by {}", by.name))
                )
            }
            (Body::ModelRetry(retry), _) => {
                format!("[{}; trying again in {} s]", retry.failure.message, (retry.delay_ms + 500) / 1000)
            }
            (Body::TurnRecovered(_), _) => "[another node has taken over]".to_owned(),
            (Body::CompactionSummary(_), _) => "[the conversation was summarised]".to_owned(),
            (Body::CommandDone(done), _) => format!("[{}]", done.result.text.as_deref().unwrap_or(&done.result.kind)),
            (Body::TurnEnd(end), _) => {
                self.attempt = None;
                format!("[{}]", failure(&end.reason).unwrap_or_else(|| "done".to_owned()))
            }
            _ => return Ok(()),
        };
        self.line(&line)
    }
}

/// Why a turn did not complete.
pub fn failure(reason: &EndReason) -> Option<String> {
    match reason {
        EndReason::Completed => None,
        EndReason::Error { error } => Some(format!("the turn failed: {}", error.message)),
        EndReason::MaxTokens => Some("the reply reached the model's limit".to_owned()),
        _ => Some("the turn was stopped".to_owned()),
    }
}
