//! Tenants, people and their credentials.

use std::time::Duration;

use remuda_proto::{TenantId, UserId, calls::TenantRole, message::Author};
use uuid::Uuid;

use crate::{Result, Store};

const DAY: u64 = 24 * 60 * 60;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Credential {
    Token,
    Link,
    SignIn,
}

impl Credential {
    fn name(self) -> &'static str {
        match self {
            Self::Token => "token",
            Self::Link => "link",
            Self::SignIn => "sign-in",
        }
    }

    pub fn lifetime(self) -> Option<Duration> {
        match self {
            Self::Token => None,
            Self::Link => Some(Duration::from_secs(DAY)),
            Self::SignIn => Some(Duration::from_secs(30 * DAY)),
        }
    }
}

/// A person within one tenant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Member {
    pub tenant: TenantId,
    pub user: UserId,
}

/// Whom a credential stands for.
#[derive(Debug, Clone)]
pub struct Identity {
    pub member: Member,
    pub tenant_name: String,
    pub role: TenantRole,
    pub author: Author,
}

/// The secrets are random, so a fast hash is enough.
fn hash(secret: &str) -> [u8; 32] {
    blake3::hash(secret.as_bytes()).into()
}

impl Store {
    /// Makes the tenant, the person and their membership where missing. A role that is given replaces the old one.
    pub async fn enrol(&self, tenant: &str, email: &str, role: Option<TenantRole>) -> Result<Member> {
        let (tenant, user) = sqlx::query_as(
            "WITH tenant AS (
                 INSERT INTO tenants VALUES ($1, $2) ON CONFLICT (lower(name)) DO UPDATE SET name = tenants.name
                 RETURNING id
             ), person AS (
                 INSERT INTO users VALUES ($3, $4, split_part($4, '@', 1))
                 ON CONFLICT (email) DO UPDATE SET name = users.name RETURNING id
             )
             INSERT INTO members SELECT tenant.id, person.id, coalesce($5, false) FROM tenant, person
             ON CONFLICT (tenant_id, user_id) DO UPDATE SET is_admin = coalesce($5, members.is_admin)
             RETURNING tenant_id, user_id",
        )
        .bind(TenantId::fresh().0)
        .bind(tenant)
        .bind(UserId::fresh().0)
        .bind(email.to_lowercase())
        .bind(role.map(|role| role == TenantRole::Admin))
        .fetch_one(&self.pool)
        .await?;
        Ok(Member { tenant: TenantId(tenant), user: UserId(user) })
    }

    /// Returns the new credential's secret, which cannot be read again.
    pub async fn issue(&self, member: Member, kind: Credential) -> Result<String> {
        let secret = format!("remuda_{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
        sqlx::query(
            "WITH expired AS (DELETE FROM credentials WHERE tenant_id = $3 AND user_id = $4 AND expires_at < now())
             INSERT INTO credentials (hash, kind, tenant_id, user_id, expires_at)
             VALUES ($1, $2, $3, $4, now() + make_interval(secs => $5))",
        )
        .bind(hash(&secret))
        .bind(kind.name())
        .bind(member.tenant.0)
        .bind(member.user.0)
        .bind(kind.lifetime().map(|lifetime| lifetime.as_secs_f64()))
        .execute(&self.pool)
        .await?;
        Ok(secret)
    }

    /// Uses a link up. Of two uses at once, one gets the member.
    pub async fn redeem(&self, link: &str) -> Result<Option<Member>> {
        let row = sqlx::query_as(
            "DELETE FROM credentials WHERE hash = $1 AND kind = 'link' AND expires_at > now()
             RETURNING tenant_id, user_id",
        )
        .bind(hash(link))
        .fetch_optional(&self.pool)
        .await?;
        Ok(row.map(|(tenant, user)| Member { tenant: TenantId(tenant), user: UserId(user) }))
    }

    pub async fn identify(&self, kind: Credential, secret: &str) -> Result<Option<Identity>> {
        let row: Option<(Uuid, String, bool, Uuid, String, String)> = sqlx::query_as(
            "SELECT t.id, t.name, m.is_admin, u.id, u.name, coalesce(u.email, '')
             FROM credentials c
             JOIN members m USING (tenant_id, user_id)
             JOIN tenants t ON t.id = c.tenant_id
             JOIN users u ON u.id = c.user_id
             WHERE c.hash = $1 AND c.kind = $2 AND (c.expires_at IS NULL OR c.expires_at > now())",
        )
        .bind(hash(secret))
        .bind(kind.name())
        .fetch_optional(&self.pool)
        .await?;
        Ok(row.map(|(tenant, tenant_name, is_admin, user, name, email)| Identity {
            member: Member { tenant: TenantId(tenant), user: UserId(user) },
            tenant_name,
            role: if is_admin { TenantRole::Admin } else { TenantRole::Member },
            author: Author { id: user.to_string(), name, email },
        }))
    }

    pub async fn allowed_hosts(&self, tenant: TenantId) -> Result<Vec<String>> {
        let query = sqlx::query_scalar("SELECT allowed_hosts FROM tenants WHERE id = $1").bind(tenant.0);
        Ok(query.fetch_optional(&self.pool).await?.unwrap_or_default())
    }

    pub async fn set_allowed_hosts(&self, tenant: TenantId, hosts: &[String]) -> Result<()> {
        sqlx::query("UPDATE tenants SET allowed_hosts = $2 WHERE id = $1")
            .bind(tenant.0)
            .bind(hosts)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
