//! A text file as the model sees it, with LF and no BOM, and changes that keep the file as it really is.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use memchr::memmem;

pub fn plain(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.replace("\r\n", "\n")
}

/// Applies `change` to the content after any BOM. UTF-16 is changed as UTF-8; all else as the bytes that it is.
pub fn rewrite(file: &[u8], change: impl FnOnce(&[u8]) -> Result<Vec<u8>, String>) -> Result<Vec<u8>, String> {
    let (encoding, mark) = Encoding::for_bom(file).unwrap_or((UTF_8, 0));
    let (bom, body) = file.split_at(mark);
    if encoding == UTF_8 {
        return Ok([bom, &change(body)?].concat());
    }
    let text =
        encoding.decode_without_bom_handling_and_without_replacement(body).ok_or("the file is not valid UTF-16")?;
    let unit = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    Ok(bom
        .iter()
        .copied()
        .chain(String::from_utf8_lossy(&change(text.as_bytes())?).encode_utf16().flat_map(unit))
        .collect())
}

/// `text` with the ending of the line at `at`, or of the line before if that has none.
pub fn with_endings<'a>(text: &'a str, file: &[u8], at: usize) -> Cow<'a, str> {
    let newline = memchr::memchr(b'\n', &file[at..]).map(|offset| at + offset).or_else(|| memchr::memrchr(b'\n', file));
    if newline.is_some_and(|newline| file[..newline].ends_with(b"\r")) {
        text.replace('\n', "\r\n").into()
    } else {
        text.into()
    }
}

/// Matches whatever the line endings are, and rewrites only the part in which `old` and `new` differ.
pub fn replace(file: &[u8], old: &str, new: &str, all: bool) -> Result<Vec<u8>, String> {
    let [old, new] = [old, new].map(|text| text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    if old.is_empty() || old == new {
        return Err("old_string must not be empty, and new_string must differ from it".to_owned());
    }
    // The file without the CR of each CRLF, and where in that each one was.
    let (mut unix, mut dropped, mut from) = (Vec::with_capacity(file.len()), Vec::new(), 0);
    for at in memmem::find_iter(file, b"\r\n") {
        unix.extend_from_slice(&file[from..at]);
        dropped.push(unix.len());
        from = at + 1;
    }
    unix.extend_from_slice(&file[from..]);
    let original = |at: usize| at + dropped.partition_point(|cr| *cr < at);

    let matches: Vec<_> = memmem::find_iter(&unix, &old).collect();
    match matches.len() {
        0 => return Err("old_string is not in the file; read the file and copy the text exactly".to_owned()),
        count @ 2.. if !all => {
            return Err(format!("old_string is in the file {count} times; add lines around it, or set replace_all"));
        }
        count if count.saturating_mul(new.len()) > super::EDIT_BYTES => {
            return Err("the result would be too large".to_owned());
        }
        _ => {}
    }
    let same = |(a, b): &(char, char)| a == b;
    let head: usize = old.chars().zip(new.chars()).take_while(same).map(|(c, _)| c.len_utf8()).sum();
    let tail: usize =
        old[head..].chars().rev().zip(new[head..].chars().rev()).take_while(same).map(|(c, _)| c.len_utf8()).sum();
    let inserted = &new[head..new.len() - tail];

    let (mut edited, mut from) = (Vec::with_capacity(file.len()), 0);
    let (mut fitted, mut next_line) = (Cow::from(inserted), 0);
    for at in matches {
        let start = original(at + head);
        // Once for each line, which may be the whole file.
        if start >= next_line {
            next_line = memchr::memchr(b'\n', &file[start..]).map_or(usize::MAX, |offset| start + offset + 1);
            fitted = with_endings(inserted, file, start);
        }
        edited.extend_from_slice(&file[from..start]);
        edited.extend_from_slice(fitted.as_bytes());
        from = original(at + old.len() - tail);
    }
    edited.extend_from_slice(&file[from..]);
    Ok(edited)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(file: &[u8], old: &str, new: &str) -> Vec<u8> {
        rewrite(file, |body| replace(body, old, new, true)).unwrap()
    }

    #[test]
    fn an_edit_keeps_line_endings_the_bom_and_every_other_byte() {
        assert_eq!(edit(b"\xEF\xBB\xBFa\r\nb\r\nc", "a\nb\n", "a\nx\ny\n"), b"\xEF\xBB\xBFa\r\nx\r\ny\r\nc");
        assert_eq!(edit(b"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nB\nc\nd"), b"a\r\nB\nc\r\nd\n");
        assert_eq!(edit(b"caf\xE9 a\r\nb\r\n", "a\r\nb", "ab"), b"caf\xE9 ab\r\n");
        assert_eq!(edit(b"a\r\nb", "b", "b\nc"), b"a\r\nb\r\nc");
        assert_eq!(edit(b"\xFF\xFEa\0\r\0\n\0b\0", "a\nb", "\u{e9}\nb"), b"\xFF\xFE\xE9\0\r\0\n\0b\0");
    }

    #[test]
    fn an_ambiguous_or_absent_match_is_refused() {
        assert!(replace(b"a a", "a", "b", false).unwrap_err().contains("2 times"));
        assert!(replace(b"a", "z", "b", false).unwrap_err().contains("not in the file"));
    }
}
