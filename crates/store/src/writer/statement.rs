//! The fenced append.

use remuda_proto::json;
use sqlx::PgConnection;

use super::{Append, Summary};
use crate::{
    listing::{Listing, list_columns, row_columns},
    shares::audience_columns,
    usage::{nobody, this_month},
};

/// A provider's count beyond this is nonsense, and could overflow a sum.
const MOST_TOKENS: u64 = 1 << 32;

/// The epoch is read under the root row's lock, so a claim comes wholly before an append or wholly after it. Rows
/// are locked in id order, so two nodes' batches cannot deadlock. An append whose epoch or seq is stale drops out
/// of `accepted` and takes nothing else with it.
///
/// One cached plan must suit batches of 1 and of 500, so the text leaves the planner no choice. `(SELECT $n)` hides an
/// array's length, which would have it plan anew for each batch. `IS TRUE` and `FULL JOIN` make it hash, where it would
/// compare every pair. `ANY(ARRAY[…])` makes it use the index, however small the table was.
const APPEND: &str = concat!(
    "WITH roots AS MATERIALIZED (
         SELECT id, epoch, dropped, dropped_at, ",
    audience_columns!(),
    "    FROM sessions r WHERE id = ANY((SELECT $2::uuid[])::uuid[]) ORDER BY id FOR NO KEY UPDATE
     ), fenced AS MATERIALIZED (
         SELECT * FROM unnest((SELECT $1::uuid[]), $2::uuid[], $3::int8[], $4::int8[], $5::int8[], $6::bool[], $7::bool[],
                              $8::bytea[], $9::int8[], $10::bool[], $11::bool[], $12::bytea[], $20::int8[], $21::uuid[])
             AS a (id, root, epoch, first, last, needs_work, listed, title, prompted_at, running, waiting, checkpoint,
                   generation, files)
         WHERE ((root, epoch) IN (SELECT id, epoch FROM roots)) IS TRUE
     ), accepted AS (
         UPDATE sessions s SET
             next_seq = a.last + 1,
             needs_work = a.needs_work,
             version = s.version + a.listed::int,
             changed_at = CASE WHEN a.listed THEN clock_timestamp() ELSE s.changed_at END,
             listed_seq = CASE WHEN a.listed THEN a.last ELSE s.listed_seq END,
             title = CASE WHEN a.listed THEN a.title ELSE s.title END,
             updated_at = coalesce(a.prompted_at, s.updated_at),
             blank = s.blank AND a.prompted_at IS NULL,
             running = coalesce(a.running, s.running),
             waiting = coalesce(a.waiting, s.waiting)
         FROM fenced a WHERE s.id = ANY(ARRAY[a.id]) AND s.next_seq = a.first
         RETURNING a.first, a.last, a.checkpoint, a.root, a.generation, a.files, ",
    row_columns!(),
    "), new_events AS (
         INSERT INTO events
         SELECT * FROM unnest((SELECT $13::uuid[]), $14::int8[], $15::int2[], $16::bytea[]) AS e (id, seq, landmark, body)
         WHERE (id IN (SELECT id FROM accepted)) IS TRUE
     ), new_calls AS (
         INSERT INTO calls
         SELECT * FROM unnest((SELECT $17::uuid[]), $18::uuid[], $19::bytea[]) AS c (id, key, result)
         WHERE (id IN (SELECT id FROM accepted)) IS TRUE
         ON CONFLICT DO NOTHING RETURNING session_id
     ), new_checkpoints AS (
         INSERT INTO checkpoints SELECT id, last, checkpoint FROM accepted WHERE checkpoint IS NOT NULL
         ON CONFLICT (session_id) DO UPDATE SET seq = excluded.seq, state = excluded.state
     ), new_files AS (
         INSERT INTO workspaces
         SELECT DISTINCT ON (root) root, generation, files FROM accepted WHERE files IS NOT NULL
         ORDER BY root, generation DESC
         ON CONFLICT (root_id) DO UPDATE SET generation = excluded.generation, checkpoint = excluded.checkpoint
         WHERE workspaces.generation < excluded.generation
     ), new_terms AS (
         INSERT INTO search_terms
         SELECT id, seq, array_to_tsvector(string_to_array(terms, ' '))
         FROM unnest((SELECT $22::uuid[]), $23::int8[], $24::text[]) AS t (id, seq, terms)
         WHERE (id IN (SELECT id FROM accepted)) IS TRUE
     ), spent AS (
         SELECT * FROM unnest((SELECT $25::uuid[]), $26::uuid[], $27::uuid[], $28::text[], $29::text[], $30::int8[], $31::int8[],
                              $32::int8[], $33::int8[])
             AS u (id, tenant_id, user_id, provider, model, input, output, cache_read, cache_write)
         WHERE (id IN (SELECT id FROM accepted WHERE first <= last UNION ALL TABLE new_calls)) IS TRUE
     ), new_usage AS (
         INSERT INTO usage AS u
         SELECT tenant_id, (now() AT TIME ZONE 'UTC')::date, user_id, provider, model, count(*), sum(input), sum(output),
             sum(cache_read), sum(cache_write)
         FROM spent GROUP BY 1, 3, 4, 5 ORDER BY 1, 3, 4, 5
         ON CONFLICT (tenant_id, day, user_id, provider, model) DO UPDATE SET calls = u.calls + excluded.calls,
             input = u.input + excluded.input, output = u.output + excluded.output,
             cache_read = u.cache_read + excluded.cache_read, cache_write = u.cache_write + excluded.cache_write
     ), new_monthly_usage AS (
         INSERT INTO monthly_usage AS u SELECT tenant_id, ",
    this_month!(),
    ", coalesce(user_id, ",
    nobody!(),
    "), sum(input + output + cache_read + cache_write)
         FROM spent GROUP BY tenant_id, ROLLUP (user_id) ORDER BY 1, 3
         ON CONFLICT (tenant_id, month, user_id) DO UPDATE SET tokens = u.tokens + excluded.tokens
     ), new_deeds AS (
         INSERT INTO audit (key, tenant_id, actor, action, subject, detail)
         SELECT key, tenant_id, actor, action, subject, detail
         FROM unnest((SELECT $34::uuid[]), $35::uuid[], $36::uuid[], $37::text[], $38::text[], $39::text[], $40::text[])
             AS d (id, key, tenant_id, actor, action, subject, detail)
         WHERE (id IN (SELECT id FROM accepted)) IS TRUE
         ON CONFLICT DO NOTHING
     )
     SELECT ",
    list_columns!(),
    " FROM accepted s FULL JOIN roots r ON r.id = s.root_id WHERE coalesce(s.version, -1) >= 0"
);

fn column<'a, R, T>(rows: &'a [R], cell: impl Fn(&'a R) -> T) -> Vec<T> {
    rows.iter().map(cell).collect()
}

/// Returns the rows of the sessions whose appends were accepted.
pub async fn execute(connection: &mut PgConnection, appends: &[&Append]) -> sqlx::Result<Vec<Listing>> {
    let summaries: Vec<Option<&Summary>> = column(appends, |append| append.summary.as_ref());
    let (mut events, mut calls, mut terms) = (Vec::new(), Vec::new(), Vec::new());
    let (mut spent, mut deeds) = (Vec::new(), Vec::new());
    for append in appends {
        let id = append.target.session.0;
        events.extend((append.first.0..).zip(&append.events).map(|(seq, (mark, body))| (id, seq, *mark, &body[..])));
        terms.extend(append.terms.iter().map(|(seq, terms)| (id, seq.0, terms.0.as_str())));
        calls.extend(append.calls.iter().map(|(key, result)| (id, key.0, &result[..])));
        spent.extend(append.spent.iter().map(|spent| (id, spent)));
        deeds.extend(append.deeds.iter().map(|deed| (id, deed)));
    }
    let tokens = |count: u64| count.min(MOST_TOKENS) as i64;
    sqlx::query_as(APPEND)
        .bind(column(appends, |append| append.target.session.0))
        .bind(column(appends, |append| append.target.root.0))
        .bind(column(appends, |append| append.epoch.0))
        .bind(column(appends, |append| append.first.0))
        .bind(column(appends, |append| append.last().0))
        .bind(column(appends, |append| append.needs_work))
        .bind(column(&summaries, Option::is_some))
        .bind(column(&summaries, |summary| (*summary)?.title.as_deref().map(str::as_bytes)))
        .bind(column(&summaries, |summary| (*summary)?.last_prompt_at))
        .bind(column(&summaries, |summary| summary.map(|summary| summary.running)))
        .bind(column(&summaries, |summary| summary.map(|summary| summary.waiting)))
        .bind(column(appends, |append| append.checkpoint.as_deref()))
        .bind(column(&events, |event| event.0))
        .bind(column(&events, |event| event.1))
        .bind(column(&events, |event| event.2 as i16))
        .bind(column(&events, |event| event.3))
        .bind(column(&calls, |call| call.0))
        .bind(column(&calls, |call| call.1))
        .bind(column(&calls, |call| call.2))
        .bind(column(appends, |append| append.files.map(|(generation, _)| generation)))
        .bind(column(appends, |append| append.files.map(|(_, id)| id.0)))
        .bind(column(&terms, |row| row.0))
        .bind(column(&terms, |row| row.1))
        .bind(column(&terms, |row| row.2))
        .bind(column(&spent, |(id, _)| *id))
        .bind(column(&spent, |(_, spent)| spent.by.tenant.0))
        .bind(column(&spent, |(_, spent)| spent.by.user.0))
        .bind(column(&spent, |(_, spent)| spent.model.provider.as_str()))
        .bind(column(&spent, |(_, spent)| spent.model.model.as_str()))
        .bind(column(&spent, |(_, spent)| tokens(spent.usage.input_tokens)))
        .bind(column(&spent, |(_, spent)| tokens(spent.usage.output_tokens)))
        .bind(column(&spent, |(_, spent)| spent.usage.cache_read_tokens.map_or(0, tokens)))
        .bind(column(&spent, |(_, spent)| spent.usage.cache_write_tokens.map_or(0, tokens)))
        .bind(column(&deeds, |(id, _)| *id))
        .bind(column(&deeds, |(_, deed)| deed.actor.key.0))
        .bind(column(&deeds, |(_, deed)| deed.actor.tenant.0))
        .bind(column(&deeds, |(_, deed)| deed.actor.name.as_str()))
        .bind(column(&deeds, |(_, deed)| json::name(&deed.action)))
        .bind(column(&deeds, |(_, deed)| deed.subject.as_str()))
        .bind(column(&deeds, |(_, deed)| deed.detail.as_str()))
        .fetch_all(connection)
        .await
}
