//! Usage and the audit log, in pages and as CSV.

use std::time::{Duration, UNIX_EPOCH};

use axum::{http::Uri, response::Response};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use remuda_proto::{Error, Millis, TenantId, UserId, calls::*, json, limits};
use remuda_store::Store;

use super::Admin;
use crate::{
    admission::Principal,
    http::{self, Refusal},
};

const DAY: Millis = 86_400_000;
/// Before the year 10000, which dates cannot be written past.
const LATEST: Millis = 253_402_300_799_999;
const CSV_ROWS: usize = 5000;

fn timestamp(at: Millis) -> String {
    humantime::format_rfc3339_millis(UNIX_EPOCH + Duration::from_millis(at.unsigned_abs())).to_string()
}

/// The first and the last day's start.
fn days(args: &GetUsage) -> Result<[Millis; 2], Error> {
    let to = args.to.unwrap_or_else(remuda_proto::now).clamp(0, LATEST);
    let day_of_month: Millis = timestamp(to)[8..10].parse().unwrap_or(1);
    let [from, to] = [args.from.unwrap_or(to - (day_of_month - 1) * DAY), to].map(|at| at.clamp(0, LATEST) / DAY);
    let fits = (0..limits::USAGE_DAYS).contains(&(to - from));
    let refused =
        || Error::invalid(format!("from: expected a time before `to`, within {} days of it", limits::USAGE_DAYS));
    fits.then_some([from * DAY, to * DAY]).ok_or_else(refused)
}

/// A spreadsheet would run a cell that starts like a formula.
fn rows<const N: usize>(rows: impl IntoIterator<Item = [impl AsRef<str>; N]>) -> Bytes {
    let inert = |cell: &str| {
        if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell.to_owned() }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.iter().map(|cell| inert(cell.as_ref()))).expect("a vector takes any row");
    }
    writer.into_inner().expect("a vector takes any row").into()
}

fn usage_rows(
    store: Store,
    tenant: TenantId,
    only: Option<UserId>,
    args: &GetUsage,
) -> Result<impl Stream<Item = Result<Bytes, Error>> + use<>, Error> {
    let header = [
        "day",
        "person",
        "email",
        "provider",
        "model",
        "calls",
        "input_tokens",
        "output_tokens",
        "cache_read_tokens",
        "cache_write_tokens",
    ];
    let [from, to] = days(args)?;
    let cells = |row: UsageRow| {
        let counts = [row.calls, row.input_tokens, row.output_tokens, row.cache_read_tokens, row.cache_write_tokens];
        let [calls, input, output, read, write] = counts.map(|count| count.to_string());
        [row.day, row.user.name, row.user.email, row.model.provider, row.model.model, calls, input, output, read, write]
    };
    let days = stream::iter((from..=to).step_by(DAY as usize)).then(move |day| {
        let store = store.clone();
        async move { Ok(rows(store.usage(tenant, only, [day, day], i32::MAX as usize).await?.into_iter().map(cells))) }
    });
    Ok(stream::iter([Ok(rows([header]))]).chain(days))
}

impl Admin {
    pub async fn audit(self, filter: GetAudit) -> Result<AuditPage, Error> {
        Ok(self.store.audit(self.tenant(), &filter, limits::LIST_ROWS).await?)
    }

    pub async fn usage_csv(self, args: &GetUsage) -> Result<impl Stream<Item = Result<Bytes, Error>> + use<>, Error> {
        let rows = usage_rows(self.store.clone(), self.tenant(), None, args)?;
        Ok(self.store.note(&self.actor.did(AuditAction::Export, "usage", "")).await.map(|()| rows)?)
    }

    pub async fn audit_csv(self, filter: GetAudit) -> Result<impl Stream<Item = Result<Bytes, Error>>, Error> {
        self.store.note(&self.actor.did(AuditAction::Export, "audit log", "")).await?;
        let pages = stream::try_unfold((self, Some(filter)), async |(admin, filter)| {
            let Some(filter) = filter else { return Ok(None) };
            let AuditPage { items, next_cursor } = admin.store.audit(admin.tenant(), &filter, CSV_ROWS).await?;
            let cells = |entry: AuditEntry| {
                [timestamp(entry.at), entry.actor, json::name(&entry.action), entry.subject, entry.detail]
            };
            let next = next_cursor.map(|cursor| GetAudit { cursor: Some(cursor), ..filter });
            Ok(Some((rows(items.into_iter().map(cells)), (admin, next))))
        });
        Ok(stream::iter([Ok(rows([["time", "actor", "action", "subject", "detail"]]))]).chain(pages))
    }
}

pub async fn usage(
    Principal { gateway, identity }: Principal,
    _: String,
    args: GetUsage,
) -> Result<UsageReport, Error> {
    let only = (identity.role != TenantRole::Admin).then_some(identity.member.user);
    let mut rows = gateway.store.usage(identity.member.tenant, only, days(&args)?, limits::USAGE_ROWS + 1).await?;
    let (truncated, [tenant, person]) =
        (rows.len() > limits::USAGE_ROWS, gateway.store.budgets(identity.member).await?);
    rows.truncate(limits::USAGE_ROWS);
    Ok(UsageReport { rows, truncated, tenant, person })
}

/// With a byte order mark, without which Excel misreads names that are not ASCII.
fn download(name: &str, rows: impl Stream<Item = Result<Bytes, Error>> + Send + 'static) -> Response {
    http::download(name, "text/csv; charset=utf-8", "no-store", stream::iter([Ok("\u{feff}".into())]).chain(rows))
}

pub async fn usage_csv(principal: Principal, uri: Uri) -> Result<Response, Refusal> {
    let (args, member) = (http::query(&uri)?, principal.identity.member);
    Ok(match principal.admin(principal.actor_once()) {
        Ok(admin) => download("usage.csv", admin.usage_csv(&args).await?),
        Err(_) => {
            download("usage.csv", usage_rows(principal.gateway.store.clone(), member.tenant, Some(member.user), &args)?)
        }
    })
}

pub async fn audit_csv(principal: Principal, uri: Uri) -> Result<Response, Refusal> {
    Ok(download("audit.csv", principal.admin(principal.actor_once())?.audit_csv(http::query(&uri)?).await?))
}
