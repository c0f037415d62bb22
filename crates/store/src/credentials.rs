//! API tokens, one-time links and sign-ins.

use std::time::Duration;

use remuda_proto::{
    Member, Millis, TenantId, UserId,
    calls::{AuditAction, CredentialInfo, CredentialKind, NewToken},
    json,
};
use sqlx::Row;
use uuid::Uuid;

use crate::{
    Result, Store, Vault,
    accounts::Identity,
    audit::{self, Actor, Deed, noted},
    millis,
};

pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A sign-in that came by a link ends when it was not used for this long.
pub const IDLE_SIGN_IN: Duration = DAY.saturating_mul(30);

/// The tenants that a credential is good for, if it stems from invitations. `None` if it proves who the person is.
pub type Scope = Option<Vec<Uuid>>;

pub struct Terms {
    pub user: UserId,
    pub kind: CredentialKind,
    pub name: String,
    pub scope: Scope,
    pub expires_at: Option<Millis>,
    pub sliding: bool,
    /// Of a secret that somebody else has made.
    pub hash: Option<[u8; 32]>,
}

impl Terms {
    pub fn new(user: UserId, kind: CredentialKind, lifetime: Option<Duration>) -> Self {
        let expires_at = lifetime.map(|lifetime| remuda_proto::now() + lifetime.as_millis() as Millis);
        Self { user, kind, name: String::new(), scope: None, expires_at, sliding: false, hash: None }
    }
}

/// The secrets are random, so a fast hash is enough.
pub(crate) fn hash(secret: &str) -> [u8; 32] {
    blake3::hash(secret.as_bytes()).into()
}

/// Only a sign-in that proves who the person is may list and revoke what they have in other tenants.
fn sees_all_tenants(identity: &Identity) -> bool {
    identity.scope.is_none() && matches!(identity.credential, Some((_, CredentialKind::SignIn)))
}

impl Store {
    /// The operator's own grant: a token with no end, or a link for a day.
    pub async fn grant(&self, member: Member, kind: CredentialKind, lifetime: Option<Duration>) -> Result<String> {
        let lifetime = lifetime.or((kind == CredentialKind::Link).then_some(DAY));
        let terms = Terms { name: "remuda admin".to_owned(), ..Terms::new(member.user, kind, lifetime) };
        let person = self.person(member.user).await?.label();
        let deed = Actor::operator(member.tenant).did(AuditAction::CredentialCreated, person, json::name(&kind));
        Ok(self.issue(&Vault::random(), &terms, &deed).await?.ok_or(sqlx::Error::RowNotFound)?.token)
    }

    /// The secret derives from the credential's id, so a repeat gets the same. `None` if that was revoked meanwhile.
    pub async fn issue(&self, vault: &Vault, terms: &Terms, deed: &Deed) -> Result<Option<NewToken>> {
        let id = Uuid::new_v4();
        let sql = noted!(
            ", expired AS (DELETE FROM credentials WHERE user_id = $7 AND tenant_id = $2 AND expires_at < now()),
             joined AS (UPDATE members SET joined = true WHERE tenant_id = $2 AND user_id = $7 AND $10 <> 'link' AND NOT joined),
             new AS (
                 INSERT INTO credentials (id, hash, key, kind, name, tenant_id, user_id, scope, expires_at, sliding)
                 SELECT $8, $9, $1, $10, $11, $2, $7, $12, to_timestamp($13::int8 / 1000.0), $14
                 FROM noted, members WHERE tenant_id = $2 AND user_id = $7 ON CONFLICT DO NOTHING RETURNING id, expires_at
             )
             SELECT id, ",
            millis!("expires_at"),
            " FROM (TABLE new UNION ALL SELECT id, expires_at FROM credentials WHERE user_id = $7 AND key = $1) made"
        );
        let query = audit::query(sql, deed)
            .bind(terms.user.0)
            .bind(id)
            .bind(terms.hash.unwrap_or_else(|| hash(&vault.mint(id))));
        let query = query.bind(json::name(&terms.kind)).bind(&terms.name).bind(&terms.scope).bind(terms.expires_at);
        let row = query.bind(terms.sliding).fetch_optional(&self.pool).await?;
        let token = |id| if terms.hash.is_some() { String::new() } else { vault.mint(id) };
        Ok(row.map(|row| NewToken { id: row.get(0), token: token(row.get(0)), expires_at: row.get(1) }))
    }

    /// Uses a link up. Of two uses at once, one gets the member.
    pub async fn redeem(&self, link: &str) -> Result<Option<(Member, Scope)>> {
        let query = sqlx::query_as(
            "DELETE FROM credentials WHERE hash = $1 AND kind = 'link' AND expires_at > now()
             RETURNING tenant_id, user_id, scope",
        );
        let row = query.bind(hash(link)).fetch_optional(&self.pool).await?;
        Ok(row.map(|(tenant, user, scope)| (Member { tenant: TenantId(tenant), user: UserId(user) }, scope)))
    }

    pub async fn credentials(&self, identity: &Identity) -> Result<Vec<CredentialInfo>> {
        let query = sqlx::query_as(concat!(
            "SELECT c.id, c.kind, c.name, t.name, ",
            millis!("c.created_at"),
            ", ",
            millis!("c.used_at"),
            ", ",
            millis!("c.expires_at"),
            " FROM credentials c JOIN tenants t ON t.id = c.tenant_id
              WHERE c.user_id = $1 AND (c.tenant_id = $2 OR $3) AND (c.expires_at IS NULL OR c.expires_at > now())
              ORDER BY c.created_at DESC LIMIT 1000"
        ));
        let query = query.bind(identity.member.user.0).bind(identity.member.tenant.0).bind(sees_all_tenants(identity));
        let rows: Vec<(Uuid, String, _, _, _, _, _)> = query.fetch_all(&self.pool).await?;
        let info = |(id, kind, name, tenant, created_at, used_at, expires_at): (_, String, _, _, _, _, _)| {
            let (kind, current) = (json::named(&kind).ok()?, identity.credential.is_some_and(|(own, _)| own == id));
            Some(CredentialInfo { id, kind, name, tenant, created_at, used_at, expires_at, current })
        };
        Ok(rows.into_iter().filter_map(info).collect())
    }

    pub async fn revoke(&self, identity: &Identity, credential: Uuid, deed: &Deed) -> Result<()> {
        let sql = noted!(
            "DELETE FROM credentials c USING noted WHERE c.id = $9 AND c.user_id = $7 AND (c.tenant_id = $2 OR $8)"
        );
        let query = audit::query(sql, deed).bind(identity.member.user.0).bind(sees_all_tenants(identity));
        query.bind(credential).execute(&self.pool).await?;
        Ok(())
    }

    /// Ends every sign-in, token and link of a member.
    pub async fn revoke_all(&self, user: UserId, deed: &Deed) -> Result<u64> {
        let sql = noted!("DELETE FROM credentials USING noted WHERE user_id = $7 AND tenant_id = $2");
        Ok(audit::query(sql, deed).bind(user.0).execute(&self.pool).await?.rows_affected())
    }

    /// The tenants that a sign-in can move to, by name.
    pub async fn tenants_of(&self, identity: &Identity) -> Result<Vec<(TenantId, String)>> {
        let query = sqlx::query_as(
            "SELECT t.id, t.name FROM members m JOIN tenants t ON t.id = m.tenant_id
             WHERE m.user_id = $1 AND NOT t.deleted AND ($2::uuid[] IS NULL OR t.id = ANY($2)) ORDER BY lower(t.name)",
        );
        let is_sign_in = matches!(identity.credential, Some((_, CredentialKind::SignIn)));
        let scope = if is_sign_in { identity.scope.clone() } else { Some(vec![identity.member.tenant.0]) };
        let rows: Vec<(Uuid, String)> = query.bind(identity.member.user.0).bind(scope).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(id, name)| (TenantId(id), name)).collect())
    }

    /// Moves a sign-in to the deed's tenant. An open invitation there has served, and whoever holds it must not come in.
    pub async fn switch_tenant(&self, user: UserId, sign_in: Uuid, deed: &Deed) -> Result<()> {
        let sql = noted!(
            ", joined AS (UPDATE members SET joined = true WHERE tenant_id = $2 AND user_id = $7 AND NOT joined RETURNING 1),
             invitations AS (DELETE FROM credentials USING joined WHERE user_id = $7 AND tenant_id = $2 AND kind = 'link')
             UPDATE credentials SET tenant_id = $2 FROM noted WHERE id = $8"
        );
        audit::query(sql, deed).bind(user.0).bind(sign_in).execute(&self.pool).await?;
        Ok(())
    }
}
