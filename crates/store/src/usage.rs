//! What model calls have used, and budgets. The writer commits usage with the reply that it belongs to.

use remuda_proto::{
    Member, Millis, TenantId, UserId,
    calls::{Budget, UsageRow},
    events::ModelRef,
    message::Usage,
};

use crate::{
    Result, Store,
    accounts::{Person, person_columns},
};

/// One model call.
pub struct Spent {
    pub by: Member,
    pub model: ModelRef,
    pub usage: Usage,
}

/// What a host node looks at before a model call.
pub struct Allowance {
    pub models_version: i64,
    pub exhausted: Option<String>,
}

macro_rules! this_month {
    () => {
        "date_trunc('month', now() AT TIME ZONE 'UTC')::date"
    };
}
pub(crate) use this_month;

/// This month's tokens of a person, or with `nobody!()`, of all of `tenants t`.
macro_rules! spent {
    ($user:expr) => {
        concat!(
            "coalesce((SELECT tokens FROM monthly_usage WHERE tenant_id = t.id AND user_id = ",
            $user,
            " AND month = ",
            $crate::usage::this_month!(),
            "), 0)"
        )
    };
}
pub(crate) use spent;

macro_rules! nobody {
    () => {
        "'00000000-0000-0000-0000-000000000000'::uuid"
    };
}
pub(crate) use nobody;

/// Whose budget is used up, from `tenants t`, `members m` and `users u`. With no budget set it reads no usage.
macro_rules! exhausted {
    () => {
        concat!(
            "CASE WHEN t.monthly_tokens IS NOT NULL AND t.monthly_tokens <= ",
            $crate::usage::spent!($crate::usage::nobody!()),
            " THEN 'the tenant'
              WHEN coalesce(m.monthly_tokens, t.person_monthly_tokens) IS NOT NULL
               AND coalesce(m.monthly_tokens, t.person_monthly_tokens) <= ",
            $crate::usage::spent!("u.id"),
            " THEN u.name END"
        )
    };
}
pub(crate) use exhausted;

pub(crate) fn explain(whose: String) -> String {
    format!("the token budget of {whose} is used up for this month; an admin can raise it")
}

impl Store {
    pub async fn allowance(&self, payer: Member) -> Result<Allowance> {
        let query = sqlx::query_as(concat!(
            "SELECT t.models_version, ",
            exhausted!(),
            " FROM tenants t LEFT JOIN users u ON u.id = $2 LEFT JOIN members m ON m.tenant_id = t.id AND m.user_id = $2
              WHERE t.id = $1"
        ));
        let row = query.bind(payer.tenant.0).bind(payer.user.0).fetch_optional(&self.pool).await?;
        let (models_version, whose): (i64, Option<String>) = row.unwrap_or_default();
        Ok(Allowance { models_version, exhausted: whose.map(explain) })
    }

    /// The tenant's and the person's.
    pub async fn budgets(&self, member: Member) -> Result<[Budget; 2]> {
        let query = sqlx::query_as(concat!(
            "SELECT ",
            spent!(nobody!()),
            ", t.monthly_tokens, ",
            spent!("$2"),
            ", coalesce(m.monthly_tokens, t.person_monthly_tokens)
             FROM tenants t LEFT JOIN members m ON m.tenant_id = t.id AND m.user_id = $2 WHERE t.id = $1"
        ));
        let row: (i64, Option<i64>, i64, Option<i64>) =
            query.bind(member.tenant.0).bind(member.user.0).fetch_one(&self.pool).await?;
        Ok([(row.0, row.1), (row.2, row.3)].map(|(used, limit)| Budget {
            used_tokens: used.unsigned_abs(),
            monthly_tokens: limit.map(i64::unsigned_abs),
        }))
    }

    /// The days that hold the two moments, and those between.
    pub async fn usage(
        &self,
        tenant: TenantId,
        only: Option<UserId>,
        days: [Millis; 2],
        limit: usize,
    ) -> Result<Vec<UsageRow>> {
        #[derive(sqlx::FromRow)]
        struct Row {
            day: String,
            provider: String,
            model: String,
            counts: [i64; 5],
            #[sqlx(flatten)]
            person: Person,
        }
        let query = sqlx::query_as(concat!(
            "SELECT to_char(day, 'YYYY-MM-DD') AS day, provider, model,
                 ARRAY[calls, input, output, cache_read, cache_write] AS counts, ",
            person_columns!(),
            " FROM usage JOIN users u ON u.id = user_id
              WHERE tenant_id = $1 AND ($2::uuid IS NULL OR user_id = $2)
                AND day BETWEEN date '1970-01-01' + ($3 / 86400000)::int AND date '1970-01-01' + ($4 / 86400000)::int
              ORDER BY usage.day, usage.user_id, provider, model LIMIT $5"
        ));
        let query = query.bind(tenant.0).bind(only.map(|user| user.0)).bind(days[0]).bind(days[1]).bind(limit as i64);
        let row = |Row { day, provider, model, counts, person }| {
            let [calls, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens] =
                counts.map(i64::unsigned_abs);
            let (user, model) = (person.into(), ModelRef { provider, model });
            UsageRow { day, user, model, calls, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens }
        };
        Ok(query.fetch_all(&self.pool).await?.into_iter().map(row).collect())
    }
}
