//! Cutting long output for the model and the log.

use remuda_proto::{BlobId, limits::KIB};

/// What a result may hold. The end of an output usually matters most, so it gets the larger part.
pub const HEAD_BYTES: usize = 10 * KIB;
pub const TAIL_BYTES: usize = 20 * KIB;

pub fn is_long(bytes: u64) -> bool {
    bytes > (HEAD_BYTES + TAIL_BYTES) as u64
}

/// `bytes` without a character that is cut off at its end.
pub fn whole_characters(bytes: &[u8]) -> &[u8] {
    let start = (bytes.len().saturating_sub(3)..bytes.len()).rfind(|at| bytes[*at] >= 0xC0);
    let cut = start.filter(|at| str::from_utf8(&bytes[*at..]).is_err_and(|error| error.error_len().is_none()));
    &bytes[..cut.unwrap_or(bytes.len())]
}

/// The start and the end of `bytes` as text, with a note on where the rest is.
pub fn cut(bytes: &[u8], whole: Option<&BlobId>) -> String {
    if !is_long(bytes.len() as u64) {
        return String::from_utf8_lossy(bytes).into_owned();
    }
    let (head, tail) = (whole_characters(&bytes[..HEAD_BYTES]), &bytes[bytes.len() - TAIL_BYTES..]);
    let tail = &tail[tail.iter().take(3).take_while(|byte| **byte & 0xC0 == 0x80).count()..];
    let rest = whole.map_or(String::new(), |id| format!(" All of it is in {}, for read, grep or bash.", id.path()));
    let left_out = bytes.len() - head.len() - tail.len();
    format!(
        "{}\n[… {left_out} bytes left out.{rest} …]\n{}",
        String::from_utf8_lossy(head),
        String::from_utf8_lossy(tail)
    )
}

/// Every blob that a path or a command names.
pub fn blobs_in(text: &str) -> impl Iterator<Item = BlobId> {
    let named = text.split(BlobId::DIRECTORY).skip(1).filter_map(|rest| rest.strip_prefix('/')?.get(..64));
    named.map(BlobId::from_hex).filter(|id| id.hex().is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_splits_no_character() {
        for shift in 0..4 {
            let text = format!("{}{}{}", "x".repeat(shift), "😀".repeat(20_000), "x".repeat(shift));
            let shown = cut(text.as_bytes(), None);
            assert!(shown.len() < 31 * KIB && shown.contains("left out") && !shown.contains('\u{fffd}'));
        }
    }
}
