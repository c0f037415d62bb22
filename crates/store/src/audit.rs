//! The audit log. A change and its entry are one statement, so neither is ever there without the other.

use remuda_proto::{
    CallKey, TenantId,
    calls::{AuditAction, AuditEntry, AuditPage, GetAudit},
    json, names,
};
use sqlx::{Arguments, postgres::PgArguments};

use crate::{Result, Store, millis};

/// Who acts in which tenant, and by which call.
#[derive(Clone)]
pub struct Actor {
    pub tenant: TenantId,
    pub name: String,
    pub key: CallKey,
}

pub struct Deed {
    pub actor: Actor,
    pub action: AuditAction,
    pub subject: String,
    pub detail: String,
}

impl Actor {
    /// Whoever has the database's URL.
    pub fn operator(tenant: TenantId) -> Self {
        Self { tenant, name: "operator".to_owned(), key: CallKey::fresh() }
    }

    pub fn did(&self, action: AuditAction, subject: impl ToString, detail: impl ToString) -> Deed {
        let (subject, detail) = (names::tidy(&subject.to_string()), detail.to_string().replace('\0', ""));
        Deed { actor: self.clone(), action, subject, detail }
    }
}

/// Starts a statement that takes [`Deed::arguments`], in which the tenant is `$2` and its own begin at `$7`. It must
/// change things only if `noted` has a row, which a repeat of the call does not get.
macro_rules! noted {
    ($($rest:expr),*) => {
        concat!(
            "WITH noted AS (
                 INSERT INTO audit (key, tenant_id, actor, action, subject, detail) VALUES ($1, $2, $3, $4, $5, $6)
                 ON CONFLICT DO NOTHING RETURNING 1
             ) ",
            $($rest),*
        )
    };
}
pub(crate) use noted;

impl Deed {
    pub(crate) fn arguments(&self) -> PgArguments {
        let mut arguments = PgArguments::default();
        for id in [self.actor.key.0, self.actor.tenant.0] {
            arguments.add(id).expect("an id always encodes");
        }
        for text in [&self.actor.name, &json::name(&self.action), &self.subject, &self.detail] {
            arguments.add(text).expect("text always encodes");
        }
        arguments
    }
}

/// Like `sqlx::query`, with a deed's arguments bound.
pub(crate) fn query<'q>(sql: &'static str, deed: &Deed) -> sqlx::query::Query<'q, sqlx::Postgres, PgArguments> {
    sqlx::query_with(sql, deed.arguments())
}

impl Store {
    /// For a deed that changes nothing else.
    pub async fn note(&self, deed: &Deed) -> Result<()> {
        query(noted!("SELECT"), deed).execute(&self.pool).await?;
        Ok(())
    }

    /// Whether this call has taken effect before. Its checks might fail now because it has.
    pub async fn is_noted(&self, key: CallKey) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT EXISTS (SELECT FROM audit WHERE key = $1)").bind(key.0);
        Ok(query.fetch_one(&self.pool).await?)
    }

    pub async fn audit(&self, tenant: TenantId, filter: &GetAudit, limit: usize) -> Result<AuditPage> {
        let query = sqlx::query_as(concat!(
            "SELECT id, ",
            millis!("at"),
            ", actor, action, subject, detail FROM audit
             WHERE tenant_id = $1 AND id < $2 AND ($3::text IS NULL OR action = $3)
               AND ($4 = '' OR strpos(lower(actor || ' ' || subject), lower($4)) > 0) AND ",
            millis!("at"),
            " BETWEEN $5 AND $6 ORDER BY id DESC LIMIT $7"
        ));
        let query = query.bind(tenant.0).bind(filter.cursor.unwrap_or(i64::MAX));
        let query = query.bind(filter.action.as_ref().map(json::name));
        let query = query.bind(names::tidy(filter.text.as_deref().unwrap_or_default()));
        let query = query.bind(filter.from.unwrap_or(0)).bind(filter.to.unwrap_or(i64::MAX)).bind(limit as i64 + 1);
        let mut rows: Vec<(i64, i64, String, String, String, String)> = query.fetch_all(&self.pool).await?;
        let next_cursor = (rows.len() > limit).then(|| rows[limit - 1].0);
        rows.truncate(limit);
        // A newer version, during an upgrade, may have written an action that this one does not know.
        let entry = |(_, at, actor, action, subject, detail): (_, _, _, String, _, _)| {
            Some(AuditEntry { at, actor, action: json::named(&action).ok()?, subject, detail })
        };
        Ok(AuditPage { items: rows.into_iter().filter_map(entry).collect(), next_cursor })
    }
}
