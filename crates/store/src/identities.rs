//! People as an identity provider knows them, and the memberships that its rules give.

use remuda_proto::{TenantId, UserId, calls::TenantRole};
use uuid::Uuid;

use crate::{Result, Store};

pub struct Profile {
    pub issuer: String,
    pub subject: String,
    /// Only if the provider has verified it.
    pub email: Option<String>,
    pub name: String,
}

impl Store {
    pub async fn known_as(&self, profile: &Profile) -> Result<Option<UserId>> {
        let query = sqlx::query_scalar("SELECT user_id FROM identities WHERE issuer = $1 AND subject = $2");
        Ok(query.bind(&profile.issuer).bind(&profile.subject).fetch_optional(&self.pool).await?.map(UserId))
    }

    /// A new identity becomes the person with its email, unless that is another subject's at the same issuer. What
    /// they had from invitations then ends, since anybody might have held those links.
    pub async fn recognise(&self, profile: &Profile) -> Result<UserId> {
        if let Some(user) = self.known_as(profile).await? {
            return Ok(user);
        }
        let query = sqlx::query_scalar(
            "WITH linked AS (
                 SELECT id FROM users u WHERE email = $3 AND NOT EXISTS (SELECT FROM identities WHERE user_id = u.id AND issuer = $1)
             ), made AS (
                 INSERT INTO users (id, email, name)
                 SELECT $5, CASE WHEN NOT EXISTS (SELECT FROM users WHERE email = $3) THEN $3 END, $4
                 WHERE NOT EXISTS (TABLE linked) RETURNING id
             ), unproven AS (DELETE FROM credentials WHERE user_id IN (TABLE linked) AND scope IS NOT NULL)
             INSERT INTO identities SELECT $1, $2, id FROM (TABLE linked UNION ALL TABLE made) person RETURNING user_id",
        );
        let query = query.bind(&profile.issuer).bind(&profile.subject).bind(&profile.email).bind(&profile.name);
        match query.bind(UserId::fresh().0).fetch_one(&self.pool).await {
            Ok(user) => Ok(UserId(user)),
            // Two first sign-ins at once.
            Err(error) => self.known_as(profile).await?.ok_or(error.into()),
        }
    }

    pub async fn has_identity(&self, user: UserId) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT EXISTS (SELECT FROM identities WHERE user_id = $1)").bind(user.0);
        Ok(query.fetch_one(&self.pool).await?)
    }

    pub async fn update_profile(&self, user: UserId, profile: &Profile) -> Result<()> {
        let query = sqlx::query(
            "UPDATE users SET name = $2,
                 email = coalesce(CASE WHEN NOT EXISTS (SELECT FROM users WHERE email = $3) THEN $3 END, email)
             WHERE id = $1",
        );
        query.bind(user.0).bind(&profile.name).bind(&profile.email).execute(&self.pool).await?;
        Ok(())
    }

    /// Makes the person a member of each tenant that has not barred them, and returns those in the order given. If
    /// the list is `complete`, what earlier rules gave and these do not is taken away.
    pub async fn apply_rules(
        &self,
        user: UserId,
        given: &[(String, TenantRole)],
        complete: bool,
    ) -> Result<Vec<TenantId>> {
        let query = sqlx::query_scalar(
            "WITH given AS (SELECT * FROM unnest($2::text[], $3::bool[]) WITH ORDINALITY AS g (name, admin, place)),
             tenant AS (
                 INSERT INTO tenants (id, name) SELECT gen_random_uuid(), name FROM given ORDER BY lower(name)
                 ON CONFLICT (lower(name)) WHERE NOT deleted DO UPDATE SET name = tenants.name RETURNING id, name
             ), open AS (
                 SELECT t.id, g.admin, g.place FROM tenant t JOIN given g ON lower(g.name) = lower(t.name)
                 WHERE NOT EXISTS (SELECT FROM leavers WHERE tenant_id = t.id AND user_id = $1 AND barred)
             ), admitted AS (
                 INSERT INTO members (tenant_id, user_id, by_rule, rule_admin, joined) SELECT id, $1, true, admin, true FROM open
                 ON CONFLICT (tenant_id, user_id) DO UPDATE SET rule_admin = excluded.rule_admin, joined = true
                 RETURNING tenant_id, rule_admin
             ), back AS (DELETE FROM leavers WHERE user_id = $1 AND tenant_id IN (SELECT id FROM open)),
             lapsed AS (
                 DELETE FROM members WHERE $4 AND user_id = $1 AND by_rule AND tenant_id NOT IN (SELECT id FROM open)
                 RETURNING tenant_id
             ), lowered AS (
                 UPDATE members SET rule_admin = false
                 WHERE $4 AND user_id = $1 AND rule_admin AND NOT by_rule AND tenant_id NOT IN (SELECT id FROM open)
                 RETURNING tenant_id, rule_admin
             ), changes (tenant_id, action, detail) AS (
                 SELECT now.tenant_id, CASE WHEN was.user_id IS NULL THEN 'member-added' ELSE 'role-changed' END,
                     CASE WHEN now.rule_admin THEN 'admin' ELSE 'member' END
                 FROM (TABLE admitted UNION ALL TABLE lowered) now
                 LEFT JOIN members was ON was.tenant_id = now.tenant_id AND was.user_id = $1
                 WHERE was.rule_admin IS DISTINCT FROM now.rule_admin
                 UNION ALL SELECT tenant_id, 'member-removed', '' FROM lapsed
             ), noted AS (
                 INSERT INTO audit (key, tenant_id, actor, action, subject, detail)
                 SELECT gen_random_uuid(), tenant_id, 'sign-in rules', action, coalesce(u.email, u.name), detail
                 FROM changes, users u WHERE u.id = $1
             )
             SELECT id FROM open ORDER BY place",
        );
        let (names, admins): (Vec<_>, Vec<_>) =
            given.iter().map(|(name, role)| (name.as_str(), *role == TenantRole::Admin)).unzip();
        let tenants: Vec<Uuid> =
            query.bind(user.0).bind(names).bind(admins).bind(complete).fetch_all(&self.pool).await?;
        Ok(tenants.into_iter().map(TenantId).collect())
    }
}
