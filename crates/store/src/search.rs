//! Search over the sessions that a person may see.

use std::collections::BTreeSet;

use remuda_proto::{Member, Seq, calls::Row, events::Body, events::Event, message::Role};
use sqlx::{FromRow, Row as _};

use crate::{
    Result, Store,
    listing::{Listing, list_columns, shared},
};

const TERM_BYTES: usize = 48;
/// A tsvector holds a megabyte.
const ROW_TERMS: usize = 15_000;
/// A shorter unfinished word would match too much to be of use.
const PREFIX_BYTES: usize = 3;

/// One row's terms, with spaces between them.
pub struct Terms(pub(crate) String);

/// Scripts that are written without spaces: Thai, kana, Han and Hangul.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0E00}'..='\u{0E7F}' | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{323AF}')
}

/// Lower-case words, and of unspaced text each pair of neighbours. With `tails`, the last character of each run is a
/// term too, so that every character begins some term.
fn terms(text: &str, tails: bool) -> Vec<String> {
    let mut all = Vec::new();
    for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
        let characters: Vec<char> = word.chars().collect();
        for run in characters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
            if is_unspaced(run[0]) {
                all.extend(run.windows(2).map(String::from_iter));
                all.extend(run.last().filter(|_| tails || run.len() == 1).map(char::to_string));
            } else {
                let mut term = String::from_iter(run);
                term.truncate(term.floor_char_boundary(TERM_BYTES));
                all.push(term);
            }
        }
    }
    all
}

/// What search finds of an event: prompts, replies and titles.
pub fn searchable(event: &Event) -> Option<String> {
    match &event.body {
        Body::Title(title) => Some(title.title.clone()),
        body => body
            .message()
            .filter(|message| message.is_human() || message.role == Role::Assistant)
            .map(|message| message.text()),
    }
}

/// The rows that index a text. Only one with very many different words needs several.
pub fn index(text: &str) -> Vec<Terms> {
    let distinct: Vec<_> = BTreeSet::from_iter(terms(text, true)).into_iter().collect();
    distinct.chunks(ROW_TERMS).map(|row| Terms(row.join(" "))).collect()
}

/// A `tsquery`. Terms are letters and digits alone, so quoting them is enough.
fn query(text: &str) -> Option<String> {
    let all = terms(text, false);
    let quoted = all.iter().enumerate().map(|(index, term)| {
        let unspaced = term.starts_with(is_unspaced);
        let prefix =
            if unspaced { term.chars().count() == 1 } else { index + 1 == all.len() && term.len() >= PREFIX_BYTES };
        format!("'{term}'{}", if prefix { ":*" } else { "" })
    });
    (!all.is_empty()).then(|| quoted.collect::<Vec<_>>().join(" & "))
}

/// The part of `text` around the first term of `wanted`.
pub fn snippet(text: &str, wanted: &str) -> String {
    // Character by character, so that positions in it are positions in `text`.
    let lower: String = text.chars().map(|c| c.to_lowercase().next().unwrap_or(c)).collect();
    let found = lower
        .find(&wanted.trim().to_lowercase())
        .or_else(|| terms(wanted, false).iter().find_map(|term| lower.find(term)));
    let skipped = lower[..found.unwrap_or(0)].chars().count().saturating_sub(30);
    let part: String = text.chars().skip(skipped).take(160).collect();
    format!("{}{}", if skipped > 0 { "…" } else { "" }, part.split_whitespace().collect::<Vec<_>>().join(" "))
}

impl Store {
    /// The newest hit in each session, with its event.
    pub async fn search(&self, member: Member, text: &str, limit: usize) -> Result<Vec<(Row, Seq, Vec<u8>)>> {
        let Some(wanted) = query(text) else { return Ok(Vec::new()) };
        let query = sqlx::query(concat!(
            "SELECT hit.*, e.body FROM (
                 SELECT found.seq, ",
            list_columns!(),
            "    FROM (
                     SELECT t.session_id, max(t.seq) AS seq FROM search_terms t JOIN (
                         SELECT id FROM sessions WHERE tenant_id = $1 AND holder_id = $2 AND NOT deleted
                         UNION ALL SELECT id FROM sessions WHERE ",
            shared!(team),
            "            UNION ALL SELECT id FROM sessions WHERE ",
            shared!(guest),
            "        ) visible ON visible.id = t.session_id WHERE t.terms @@ $3::tsquery GROUP BY t.session_id
                 ) found JOIN sessions s ON s.id = found.session_id JOIN sessions r ON r.id = s.root_id
                 ORDER BY s.updated_at DESC LIMIT $4
             ) hit JOIN events e ON e.session_id = hit.id AND e.seq = hit.seq ORDER BY hit.updated_at DESC"
        ));
        let query = query.bind(member.tenant.0).bind(member.user.0).bind(wanted).bind(limit as i64);
        let hit = |row: sqlx::postgres::PgRow| {
            let (seq, body) = (Seq(row.try_get("seq")?), row.try_get("body")?);
            Ok(Listing::from_row(&row)?.row_for(member.user).map(|row| (row, seq, body)))
        };
        Ok(query.try_map(hit).fetch_all(&self.pool).await?.into_iter().flatten().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_words_and_pairs_and_never_syntax() {
        assert_eq!(query("Fix 数据库it' | !bro").unwrap(), "'fix' & '数据' & '据库' & 'it' & 'bro':*");
        assert_eq!(query("库").unwrap(), "'库':*");
        assert_eq!(query("&\0!"), None);
    }
}
