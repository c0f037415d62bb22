//! Whom a credential stands for.

use std::collections::HashMap;

use remuda_proto::{
    Member, Millis, TenantId, UserId,
    calls::{CredentialKind, TenantRole},
    json,
    message::Author,
};
use uuid::Uuid;

use crate::{
    Result, Store,
    credentials::{self, IDLE_SIGN_IN, Scope},
    millis,
    usage::{self, exhausted},
};

#[derive(Debug, Clone)]
pub struct Identity {
    pub member: Member,
    pub tenant_name: String,
    pub role: TenantRole,
    pub author: Author,
    pub operator: bool,
    /// Says which budget is used up, if one is.
    pub exhausted: Option<String>,
    /// The tenant's, when this was read.
    pub access_version: i64,
    /// `None` for the identity provider's own token, which has no row.
    pub credential: Option<(Uuid, CredentialKind)>,
    pub scope: Scope,
    pub expires_at: Option<Millis>,
}

/// The columns of `users u` that make a [`Person`].
macro_rules! person_columns {
    () => {
        "u.id AS user_id, u.name AS user_name, coalesce(u.email, '') AS email"
    };
}
pub(crate) use person_columns;

#[derive(Clone, sqlx::FromRow)]
pub(crate) struct Person {
    pub user_id: Uuid,
    user_name: String,
    email: String,
}

impl From<Person> for Author {
    fn from(person: Person) -> Self {
        Self { id: person.user_id.to_string(), name: person.user_name, email: person.email }
    }
}

pub(crate) fn role(is_admin: bool) -> TenantRole {
    if is_admin { TenantRole::Admin } else { TenantRole::Member }
}

/// From `members m`, `tenants t` and `users u`.
macro_rules! member_columns {
    () => {
        concat!(
            "t.id AS tenant_id, t.name AS tenant_name, t.access_version, m.is_admin, m.rule_admin, u.is_operator, ",
            person_columns!(),
            ", ",
            exhausted!(),
            " AS exhausted"
        )
    };
}

#[derive(Clone, sqlx::FromRow)]
struct MemberRow {
    tenant_id: Uuid,
    tenant_name: String,
    access_version: i64,
    is_admin: bool,
    rule_admin: bool,
    is_operator: bool,
    exhausted: Option<String>,
    #[sqlx(flatten)]
    person: Person,
}

impl From<MemberRow> for Identity {
    fn from(row: MemberRow) -> Self {
        Self {
            member: Member { tenant: TenantId(row.tenant_id), user: UserId(row.person.user_id) },
            tenant_name: row.tenant_name,
            role: role(row.is_admin || row.rule_admin),
            author: row.person.into(),
            operator: row.is_operator,
            exhausted: row.exhausted.map(usage::explain),
            access_version: row.access_version,
            credential: None,
            scope: None,
            expires_at: None,
        }
    }
}

#[derive(Clone, sqlx::FromRow)]
pub(crate) struct CredentialRow {
    hash: [u8; 32],
    kind: String,
    id: Uuid,
    scope: Scope,
    expires_at: Option<Millis>,
    used_lately: Option<bool>,
    #[sqlx(flatten)]
    member: MemberRow,
}

impl Store {
    /// `OFFSET 0` keeps the plan that suits one credential, for any number of them.
    async fn credential_rows(&self, hashes: Vec<[u8; 32]>) -> Result<HashMap<[u8; 32], CredentialRow>> {
        let query = sqlx::query_as(concat!(
            "SELECT found.* FROM unnest((SELECT $1::bytea[])) AS wanted (hash), LATERAL (
              SELECT c.hash, c.kind, c.id, c.scope, c.used_at > now() - interval '1 hour' AS used_lately, ",
            millis!("c.expires_at"),
            " AS expires_at, ",
            member_columns!(),
            " FROM credentials c
              JOIN members m USING (tenant_id, user_id)
              JOIN tenants t ON t.id = c.tenant_id AND NOT t.deleted
              JOIN users u ON u.id = c.user_id
              WHERE c.hash = wanted.hash AND (c.expires_at IS NULL OR c.expires_at > now()) OFFSET 0) found"
        ));
        let rows: Vec<CredentialRow> = query.bind(hashes).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|row| (row.hash, row)).collect())
    }

    pub async fn identify(&self, kind: CredentialKind, secret: &str) -> Result<Option<Identity>> {
        let found = self.credentials.get(credentials::hash(secret), |hashes| self.credential_rows(hashes)).await?;
        let Some(row) = found.filter(|row| row.kind == json::name(&kind)) else { return Ok(None) };
        if row.used_lately != Some(true) {
            let touch = sqlx::query(
                "UPDATE credentials SET used_at = now(),
                     expires_at = CASE WHEN sliding THEN now() + make_interval(secs => $2) ELSE expires_at END
                 WHERE id = $1",
            );
            touch.bind(row.id).bind(IDLE_SIGN_IN.as_secs_f64()).execute(&self.pool).await?;
        }
        Ok(Some(Identity {
            credential: Some((row.id, kind)),
            operator: row.member.is_operator && row.scope.is_none(),
            scope: row.scope,
            expires_at: row.expires_at,
            ..row.member.into()
        }))
    }

    /// The bearer of the provider's token. It has the role that its own claims give, not that of the last sign-in.
    pub async fn identify_bearer(
        &self,
        (issuer, subject): (&str, &str),
        tenant: &str,
        by_rule: TenantRole,
    ) -> Result<Option<Identity>> {
        let query = sqlx::query_as(concat!(
            "SELECT ",
            member_columns!(),
            " FROM identities i
              JOIN members m USING (user_id)
              JOIN tenants t ON t.id = m.tenant_id AND lower(t.name) = lower($3) AND NOT t.deleted
              JOIN users u ON u.id = i.user_id
              WHERE i.issuer = $1 AND i.subject = $2"
        ));
        let row: Option<MemberRow> = query.bind(issuer).bind(subject).bind(tenant).fetch_optional(&self.pool).await?;
        Ok(row.map(|row| MemberRow { rule_admin: by_rule == TenantRole::Admin, ..row }.into()))
    }

    pub async fn access_versions(&self, tenants: &[Uuid]) -> Result<Vec<(Uuid, i64)>> {
        let query = sqlx::query_as("SELECT id, access_version FROM tenants WHERE id = ANY($1) AND NOT deleted");
        Ok(query.bind(tenants).fetch_all(&self.pool).await?)
    }

    /// Those of these people who are members of the tenant, and of these credentials that are good in it, each with
    /// its end.
    pub async fn still_admitted(&self, tenant: TenantId, ids: &[Uuid]) -> Result<Vec<(Uuid, Option<Millis>)>> {
        let query = sqlx::query_as(concat!(
            "SELECT user_id, NULL FROM members WHERE tenant_id = $1 AND user_id = ANY($2)
             UNION ALL SELECT id, ",
            millis!("expires_at"),
            " FROM credentials WHERE tenant_id = $1 AND id = ANY($2)"
        ));
        Ok(query.bind(tenant.0).bind(ids).fetch_all(&self.pool).await?)
    }
}
