//! A log as Markdown for people to read: prompts, replies, tools and decisions.

use std::time::{Duration, UNIX_EPOCH};

use remuda_proto::{
    events::{Body, EndReason, Event, SurfaceOp},
    json,
    message::{Block, Message},
};
use serde_json::Value;

const OUTPUT_CHARS: usize = 4000;
/// Before the year 10000.
const LATEST: u64 = 253_402_300_799;

/// Text on one line that no renderer takes for markup.
fn plain(text: &str) -> String {
    let escaped = |c: char| ["\\`*_[]<>#&|~!".contains(c).then_some('\\'), Some(if c.is_control() { ' ' } else { c })];
    text.chars().flat_map(escaped).flatten().collect()
}

/// In a fence that nothing inside can close.
fn fenced(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    let shown = json::prefix(text.trim_end(), OUTPUT_CHARS);
    format!(
        "{fence}\n{shown}\n{fence}\n{}\n",
        if shown.len() < text.trim_end().len() { "\n*The rest is left out.*\n" } else { "" }
    )
}

/// Its Markdown stays Markdown. The quote's end closes any fence that it leaves open, and HTML is shown as text.
fn quoted(message: &Message) -> String {
    let mut text = message.text();
    for block in &message.content {
        if let Block::Image { attachment } | Block::File { attachment } = block {
            text += &format!("\n\nAttached: {}", plain(attachment.name.as_deref().unwrap_or("an image")));
        }
    }
    let mut in_fence = false;
    let line = |line: &str| {
        in_fence ^= line.trim_start().starts_with("```");
        let parts = line.split('`').enumerate();
        let is_code = |index: usize| in_fence || (index % 2 == 1 && line.matches('`').count() > index);
        let parts: Vec<_> = parts
            .map(|(index, part)| if is_code(index) { part.to_owned() } else { part.replace('<', "&lt;") })
            .collect();
        format!("> {}\n", parts.join("`"))
    };
    text.trim().replace('\r', "").lines().map(line).collect::<String>() + "\n"
}

pub fn heading(title: Option<&str>) -> String {
    format!("# {}\n\n", plain(title.unwrap_or("Untitled")))
}

/// Empty for an event that only the machinery needs.
pub fn render(event: &Event) -> String {
    match &event.body {
        Body::UserMessage(message) if message.is_human() => {
            let name = message.source.author.as_ref().map_or("User", |author| &author.name);
            let time = UNIX_EPOCH + Duration::from_secs((event.time.max(0).unsigned_abs() / 1000).min(LATEST));
            format!("## {}, {}\n\n{}", plain(name), humantime::format_rfc3339_seconds(time), quoted(message))
        }
        Body::AssistantMessage(reply) if !reply.message.text().trim().is_empty() => {
            format!("**Agent**\n\n{}", quoted(&reply.message))
        }
        Body::ToolCall(call) => {
            let arguments: Value =
                serde_json::from_str(&call.arguments).unwrap_or_else(|_| call.arguments.as_str().into());
            let shown = arguments["command"].as_str().map_or_else(|| format!("{arguments:#}"), str::to_owned);
            format!("**{}**\n\n{}", plain(&call.name), fenced(&shown))
        }
        Body::ToolResult(result) if event.surface_op == Some(SurfaceOp::Append) => {
            format!(
                "{}\n\n{}",
                if result.message.is_error == Some(true) { "It failed:" } else { "It gave:" },
                fenced(&result.message.text())
            )
        }
        Body::ApprovalDecided(decided) => {
            let by = decided.by.as_ref().map_or_else(String::new, |by| format!(", by {}", plain(&by.name)));
            format!("*Approval: {}{by}.*\n\n", json::name(&decided.outcome))
        }
        Body::CompactionSummary(_) => "*The conversation up to here was summarised for the model.*\n\n".to_owned(),
        Body::TurnEnd(end) => match &end.reason {
            EndReason::Error { error } => format!("*The turn failed: {}*\n\n", plain(error.message.trim())),
            EndReason::Aborted { .. } | EndReason::Interrupted => "*The turn was stopped.*\n\n".to_owned(),
            _ => String::new(),
        },
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use remuda_proto::message::{Role, Source};

    use super::*;

    #[test]
    fn no_text_breaks_out_of_its_place() {
        assert_eq!(fenced("a\n````\nb"), "`````\na\n````\nb\n`````\n\n");
        assert_eq!(heading(Some("<b>x\n# y")), "# \\<b\\>x \\# y\n\n");
        let message = Message::new(Role::User, vec![Block::text("<img> `<T>`\n```\n<kept>")], Source::of(Source::USER));
        assert_eq!(quoted(&message), "> &lt;img> `<T>`\n> ```\n> <kept>\n\n");
    }
}
