//! A tenant's own settings, retention, and its end.

use remuda_proto::{TenantId, calls::Policy};

use crate::{
    Result, Store,
    audit::{self, Deed, noted},
    deletion::marked_deleted,
    signed,
};

impl Store {
    pub async fn find_tenant(&self, name: &str) -> Result<Option<TenantId>> {
        let query = sqlx::query_scalar("SELECT id FROM tenants WHERE lower(name) = lower($1) AND NOT deleted");
        Ok(query.bind(name).fetch_optional(&self.pool).await?.map(TenantId))
    }

    pub async fn allowed_hosts(&self, tenant: TenantId) -> Result<Vec<String>> {
        let query = sqlx::query_scalar("SELECT allowed_hosts FROM tenants WHERE id = $1").bind(tenant.0);
        Ok(query.fetch_optional(&self.pool).await?.unwrap_or_default())
    }

    pub async fn set_allowed_hosts(&self, hosts: &[String], deed: &Deed) -> Result<()> {
        let sql = noted!("UPDATE tenants SET allowed_hosts = $7 FROM noted WHERE id = $2");
        audit::query(sql, deed).bind(hosts).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn policy(&self, tenant: TenantId) -> Result<Policy> {
        let query = sqlx::query_as(
            "SELECT monthly_tokens, person_monthly_tokens, session_days, audit_days FROM tenants WHERE id = $1",
        );
        let row: (Option<i64>, Option<i64>, Option<i32>, Option<i32>) =
            query.bind(tenant.0).fetch_one(&self.pool).await?;
        Ok(Policy {
            monthly_tokens: row.0.map(i64::unsigned_abs),
            person_monthly_tokens: row.1.map(i64::unsigned_abs),
            session_days: row.2.map(|days| days as u16),
            audit_days: row.3.map(|days| days as u16),
        })
    }

    pub async fn set_policy(&self, policy: &Policy, deed: &Deed) -> Result<()> {
        let sql = noted!(
            "UPDATE tenants SET monthly_tokens = $7, person_monthly_tokens = $8, session_days = $9, audit_days = $10
             FROM noted WHERE id = $2"
        );
        let query = audit::query(sql, deed).bind(policy.monthly_tokens.map(signed));
        let query = query.bind(policy.person_monthly_tokens.map(signed)).bind(policy.session_days.map(i32::from));
        query.bind(policy.audit_days.map(i32::from)).execute(&self.pool).await?;
        Ok(())
    }

    /// Shuts everybody out and frees the name. [`Self::expire`] and the host nodes then remove the sessions.
    pub async fn delete_tenant(&self, tenant: TenantId) -> Result<()> {
        let query = sqlx::query(
            "WITH a AS (DELETE FROM members WHERE tenant_id = $1), b AS (DELETE FROM providers WHERE tenant_id = $1)
             UPDATE tenants SET deleted = true, name = '', allowed_hosts = '{}' WHERE id = $1",
        );
        query.bind(tenant.0).execute(&self.pool).await?;
        self.expire().await
    }

    /// Marks the sessions that retention or their tenant's deletion has ended, and removes whatever else has expired.
    pub async fn expire(&self) -> Result<()> {
        while self.expire_sessions().await? > 0 {}
        // A person goes with the last tenant that knows them.
        let rest = sqlx::query(
            "WITH ended AS (SELECT id FROM tenants WHERE deleted),
             a AS (DELETE FROM usage WHERE tenant_id IN (TABLE ended)),
             b AS (DELETE FROM monthly_usage WHERE tenant_id IN (TABLE ended)),
             c AS (
                 DELETE FROM audit USING tenants t WHERE tenant_id = t.id AND (t.deleted OR t.audit_days IS NOT NULL)
                   AND (t.deleted OR at < now() - make_interval(days => t.audit_days))
             ), emptied AS (
                 DELETE FROM tenants t WHERE deleted AND NOT EXISTS (SELECT FROM sessions WHERE tenant_id = t.id) RETURNING id
             )
             DELETE FROM users u WHERE id IN (SELECT user_id FROM leavers WHERE tenant_id IN (TABLE emptied))
               AND NOT EXISTS (SELECT FROM members WHERE user_id = u.id)
               AND NOT EXISTS (SELECT FROM leavers WHERE user_id = u.id AND tenant_id NOT IN (TABLE emptied))",
        );
        rest.execute(&self.pool).await?;
        Ok(())
    }

    /// With them go the imports and forks that were never finished.
    async fn expire_sessions(&self) -> Result<u64> {
        let query = sqlx::query(concat!(
            "WITH old AS (
                 SELECT s.id, s.tenant_id FROM tenants t JOIN sessions s ON s.tenant_id = t.id
                 WHERE (t.deleted OR t.session_days IS NOT NULL) AND s.depth = 0 AND NOT s.deleted AND (t.deleted OR (
                     s.changed_at < now() - make_interval(days => t.session_days) AND NOT s.needs_work AND NOT EXISTS (
                         SELECT FROM sessions WHERE root_id = s.id AND depth > 0
                           AND changed_at >= now() - make_interval(days => t.session_days)
                     )
                 ))
                 ORDER BY s.id LIMIT 5000 FOR NO KEY UPDATE OF s
             ), roots AS (
                 SELECT id FROM old UNION ALL
                 SELECT id FROM sessions WHERE version = 0 AND changed_at < now() - interval '1 day' AND depth = 0
             ), noted AS (
                 INSERT INTO audit (key, tenant_id, actor, action, subject, detail)
                 SELECT id, tenant_id, 'retention', 'session-deleted', id, '' FROM old ON CONFLICT DO NOTHING
             )
             UPDATE sessions s SET ",
            marked_deleted!(),
            ", create_key = id WHERE id = ANY(ARRAY(TABLE roots)) OR (root_id = ANY(ARRAY(TABLE roots)) AND depth > 0)"
        ));
        Ok(query.execute(&self.pool).await?.rows_affected())
    }
}
