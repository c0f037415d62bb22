//! Which part of the surface a compaction replaces.

use remuda_proto::{
    events::CompactionCause,
    message::{Block, Message, Role},
};

const BYTES_PER_TOKEN: usize = 4;
const IMAGE_TOKENS: usize = 1600;

pub fn estimate(message: &Message) -> u64 {
    let bytes = message.content.iter().map(|block| match block {
        Block::Text { text } | Block::Reasoning { text } => text.len(),
        Block::ToolCall(call) => call.name.len() + call.arguments.len(),
        Block::Image { .. } => IMAGE_TOKENS * BYTES_PER_TOKEN,
        Block::File { .. } | Block::Unknown(_) => 0,
    });
    (bytes.sum::<usize>() / BYTES_PER_TOKEN + 4) as u64
}

/// Near enough to the window that the next reply and its tools' results may not fit.
pub fn is_pressing(projected_tokens: u64, window: u64) -> bool {
    projected_tokens > window / 5 * 4
}

/// The summary replaces `messages[1..cut]`, which leaves the system message. `None` if nothing is worth replacing.
///
/// Under pressure the newest sixth of the window stays as it is. No call is parted from its result, and in a running
/// turn a prompt that has no reply yet is never summarised.
pub fn cut(messages: &[&Message], cause: CompactionCause, window: u64, in_turn: bool) -> Option<usize> {
    // An older prompt is history, even if the model failed to answer it.
    let newest = messages.iter().rposition(|message| message.is_human() || message.role == Role::Assistant);
    let mut cut = newest.filter(|index| in_turn && messages[*index].is_human()).unwrap_or(messages.len());
    let tokens = |range: &[&Message]| range.iter().map(|message| estimate(message)).sum::<u64>();
    if cause == CompactionCause::Pressure {
        let mut kept = tokens(&messages[cut..]);
        for index in (1..cut).rev() {
            kept += estimate(messages[index]);
            if kept > window / 6 {
                break;
            }
            if messages[index].role != Role::Tool {
                cut = index;
            }
        }
    }
    let covered = messages.get(1..cut)?;
    let is_new = |message: &&Message| message.source.compaction_id.is_none() && message.source.digest.is_none();
    (covered.iter().any(is_new) && (cause != CompactionCause::Pressure || tokens(covered) > window / 10)).then_some(cut)
}

#[cfg(test)]
mod tests {
    use remuda_proto::message::Source;

    use super::*;

    /// Each letter is a message of about 100 tokens: system, user, assistant, tool.
    fn cut_of(roles: &str, cause: CompactionCause, window: u64, in_turn: bool) -> Option<usize> {
        let message = |letter| {
            let (role, kind) = match letter {
                's' => (Role::System, "system-prompt"),
                'u' => (Role::User, Source::USER),
                'a' => (Role::Assistant, "model"),
                _ => (Role::Tool, "tool"),
            };
            Message::new(role, vec![Block::text("x".repeat(384))], Source::of(kind))
        };
        let messages: Vec<_> = roles.chars().map(message).collect();
        cut(&messages.iter().collect::<Vec<_>>(), cause, window, in_turn)
    }

    #[test]
    fn a_call_stays_with_its_results() {
        assert_eq!(cut_of("suattatt", CompactionCause::Pressure, 6 * 450, true), Some(5));
        assert_eq!(cut_of("suattatt", CompactionCause::Pressure, 6 * 250, true), Some(8));
    }

    #[test]
    fn a_prompt_that_waits_for_its_reply_is_never_summarised() {
        assert_eq!(cut_of("suau", CompactionCause::Overflow, 1000, true), Some(3));
        assert_eq!(cut_of("su", CompactionCause::Overflow, 1000, true), None);
        assert_eq!(cut_of("suu", CompactionCause::Overflow, 1000, true), Some(2));
        assert_eq!(cut_of("suau", CompactionCause::Command, 1000, false), Some(4));
    }
}
