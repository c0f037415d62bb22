//! Names and email addresses, as people type them.

use crate::limits::LABEL_CHARS;

pub fn label(text: &str) -> Result<String, String> {
    let text = text.trim();
    let fits = (1..=LABEL_CHARS).contains(&text.chars().count()) && !text.contains(char::is_control);
    fits.then(|| text.to_owned()).ok_or_else(|| format!("expected 1 to {LABEL_CHARS} characters on one line"))
}

/// In lower case, and out of `Ann <ann@example.com>` too.
pub fn email(text: &str) -> Result<String, String> {
    let bracketed = text.trim().strip_suffix('>').and_then(|rest| rest.rsplit_once('<'));
    let text = label(bracketed.map_or(text, |(_, address)| address))?.to_lowercase();
    let parts = text.rsplit_once('@').filter(|_| !text.contains(char::is_whitespace));
    let fits = parts.is_some_and(|(local, domain)| !local.is_empty() && !domain.is_empty());
    fits.then_some(text).ok_or_else(|| "expected an email address".to_owned())
}

/// Text from elsewhere, made fit to store and show as a label.
pub fn tidy(text: &str) -> String {
    text.trim().chars().filter(|c| !c.is_control()).take(LABEL_CHARS).collect()
}
