//! A tenant's people.

use remuda_proto::{
    Member, TenantId, UserId,
    calls::{AuditAction, MemberInfo, Standing, TenantRole},
    json,
    message::Author,
};
use sqlx::Row;

use crate::{
    Result, Store,
    accounts::{self, Person, person_columns},
    audit::{self, Actor, Deed, noted},
    signed,
    usage::spent,
};

/// Somebody who is or was in a tenant.
pub struct Known {
    pub id: UserId,
    pub info: MemberInfo,
}

pub enum Who<'a> {
    Everybody,
    Id(UserId),
    Email(&'a str),
}

impl Store {
    /// The operator's way in: makes the tenant, the person and their membership where missing. A role that is given
    /// replaces the old one.
    pub async fn enrol(&self, tenant: &str, email: &str, role: Option<TenantRole>) -> Result<Member> {
        let query = sqlx::query_scalar(
            "INSERT INTO tenants (id, name) VALUES ($1, $2)
             ON CONFLICT (lower(name)) WHERE NOT deleted DO UPDATE SET name = tenants.name RETURNING id",
        );
        let tenant = TenantId(query.bind(TenantId::fresh().0).bind(tenant).fetch_one(&self.pool).await?);
        let email = email.to_lowercase();
        let present =
            self.members(tenant, Who::Email(&email)).await?.pop().filter(|known| known.info.standing != Standing::Left);
        let action = match &present {
            Some(known) if role.is_none_or(|role| role == known.info.role) => {
                return Ok(Member { tenant, user: known.id });
            }
            Some(_) => AuditAction::RoleChanged,
            None => AuditAction::MemberAdded,
        };
        let role = role.unwrap_or(TenantRole::Member);
        let user =
            self.add_member(&email, role, &Actor::operator(tenant).did(action, &email, json::name(&role))).await?;
        Ok(Member { tenant, user })
    }

    /// Any invitation that they had ends.
    pub async fn add_member(&self, email: &str, role: TenantRole, deed: &Deed) -> Result<UserId> {
        let sql = noted!(
            ", person AS (
                 INSERT INTO users (id, email, name) VALUES ($7, $8, split_part($8, '@', 1))
                 ON CONFLICT (email) DO UPDATE SET name = users.name RETURNING id
             ), back AS (DELETE FROM leavers USING noted, person WHERE tenant_id = $2 AND user_id = person.id),
             replaced AS (
                 DELETE FROM credentials USING noted, person
                 WHERE user_id = person.id AND tenant_id = $2 AND kind = 'link' AND scope IS NOT NULL
             ), member AS (
                 INSERT INTO members (tenant_id, user_id, is_admin) SELECT $2, id, $9 FROM noted, person
                 ON CONFLICT (tenant_id, user_id) DO UPDATE SET is_admin = $9
             )
             TABLE person"
        );
        let query = audit::query(sql, deed).bind(UserId::fresh().0).bind(email).bind(role == TenantRole::Admin);
        Ok(UserId(query.fetch_one(&self.pool).await?.get(0)))
    }

    pub async fn person(&self, user: UserId) -> Result<Author> {
        let query = sqlx::query_as::<_, Person>(concat!("SELECT ", person_columns!(), " FROM users u WHERE id = $1"));
        Ok(query.bind(user.0).fetch_one(&self.pool).await?.into())
    }

    /// Members whose name or email holds `text`.
    pub async fn people(&self, tenant: TenantId, text: &str, limit: usize) -> Result<Vec<Author>> {
        let query = sqlx::query_as::<_, Person>(concat!(
            "SELECT ",
            person_columns!(),
            " FROM members m JOIN users u ON u.id = m.user_id
              WHERE m.tenant_id = $1 AND strpos(lower(u.name || ' ' || coalesce(u.email, '')), lower($2)) > 0
              ORDER BY lower(u.name), u.id LIMIT $3"
        ));
        let rows = query.bind(tenant.0).bind(text).bind(limit as i64).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(Author::from).collect())
    }

    /// Members and leavers, by name.
    pub async fn members(&self, tenant: TenantId, who: Who<'_>) -> Result<Vec<Known>> {
        #[derive(sqlx::FromRow)]
        struct Row {
            joined: Option<bool>,
            is_admin: bool,
            rule_admin: bool,
            monthly_tokens: Option<i64>,
            used_tokens: i64,
            sessions: Option<i64>,
            #[sqlx(flatten)]
            person: Person,
        }
        let query = sqlx::query_as(concat!(
            "SELECT m.joined, m.is_admin, m.rule_admin, m.monthly_tokens, ",
            spent!("u.id"),
            " AS used_tokens,
                 CASE WHEN m.joined IS NULL THEN (
                     SELECT count(*) FROM sessions
                     WHERE tenant_id = $1 AND holder_id = u.id AND depth = 0 AND version > 0 AND NOT deleted
                 ) END AS sessions, ",
            person_columns!(),
            " FROM (
                 SELECT user_id, joined, is_admin, rule_admin, monthly_tokens FROM members WHERE tenant_id = $1
                 UNION ALL SELECT user_id, NULL, false, false, NULL FROM leavers WHERE tenant_id = $1
             ) m JOIN users u ON u.id = m.user_id JOIN tenants t ON t.id = $1
             WHERE ($2::uuid IS NULL OR u.id = $2) AND ($3::text IS NULL OR u.email = $3) ORDER BY lower(u.name), u.id"
        ));
        let (id, email) = match who {
            Who::Everybody => (None, None),
            Who::Id(id) => (Some(id.0), None),
            Who::Email(email) => (None, Some(email)),
        };
        let known = |row: Row| Known {
            id: UserId(row.person.user_id),
            info: MemberInfo {
                user: row.person.into(),
                role: accounts::role(row.is_admin || row.rule_admin),
                standing: row
                    .joined
                    .map_or(Standing::Left, |joined| if joined { Standing::Active } else { Standing::Invited }),
                role_by_rule: row.rule_admin,
                monthly_tokens: row.monthly_tokens.map(i64::unsigned_abs),
                used_tokens: row.used_tokens.unsigned_abs(),
                sessions: row.sessions.map(i64::unsigned_abs),
            },
        };
        Ok(query.bind(tenant.0).bind(id).bind(email).fetch_all(&self.pool).await?.into_iter().map(known).collect())
    }

    pub async fn has_another_admin(&self, member: Member) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT FROM members WHERE tenant_id = $1 AND user_id <> $2 AND (is_admin OR rule_admin))",
        );
        Ok(query.bind(member.tenant.0).bind(member.user.0).fetch_one(&self.pool).await?)
    }

    pub async fn set_role(&self, user: UserId, role: TenantRole, deed: &Deed) -> Result<()> {
        let sql = noted!("UPDATE members SET is_admin = $8 FROM noted WHERE tenant_id = $2 AND user_id = $7");
        audit::query(sql, deed).bind(user.0).bind(role == TenantRole::Admin).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn set_member_budget(&self, user: UserId, tokens: Option<u64>, deed: &Deed) -> Result<()> {
        let sql = noted!("UPDATE members SET monthly_tokens = $8 FROM noted WHERE tenant_id = $2 AND user_id = $7");
        audit::query(sql, deed).bind(user.0).bind(tokens.map(signed)).execute(&self.pool).await?;
        Ok(())
    }

    /// Their credentials and shares go with the row.
    pub async fn remove_member(&self, user: UserId, deed: &Deed) -> Result<()> {
        let sql = noted!(
            ", gone AS (DELETE FROM members USING noted WHERE tenant_id = $2 AND user_id = $7 RETURNING 1)
             INSERT INTO leavers SELECT $2, $7, true FROM gone ON CONFLICT (tenant_id, user_id) DO UPDATE SET barred = true"
        );
        audit::query(sql, deed).bind(user.0).execute(&self.pool).await?;
        Ok(())
    }

    /// A new epoch makes a node that has one of the sessions loaded read it again.
    pub async fn hand_over(&self, from: UserId, to: UserId, deed: &Deed) -> Result<()> {
        let sql = noted!(
            "UPDATE sessions SET holder_id = $8, pinned = false, epoch = epoch + 1, guests = array_remove(guests, $8),
                 prompters = array_remove(prompters, $8), approvers = array_remove(approvers, $8),
                 version = version + sign(version), changed_at = clock_timestamp()
             WHERE id IN (
                 SELECT id FROM sessions WHERE tenant_id = $2 AND holder_id = $7 AND NOT deleted AND EXISTS (TABLE noted)
                 ORDER BY depth, id FOR NO KEY UPDATE
             )"
        );
        audit::query(sql, deed).bind(from.0).bind(to.0).execute(&self.pool).await?;
        Ok(())
    }
}
