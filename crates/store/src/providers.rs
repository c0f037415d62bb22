//! A tenant's own model providers.

use remuda_proto::{
    TenantId,
    calls::{Provider, ProviderInfo, Providers},
    events::ModelRef,
};

use crate::{
    Result, Store, Vault,
    audit::{self, Deed, noted},
    vault,
};

/// What happens to a provider's stored key.
pub enum Key<'a> {
    Keep,
    None,
    New(&'a str),
}

/// A provider with its key, for a host node.
pub struct Usable {
    pub provider: Provider,
    /// An error if it was sealed under another secret.
    pub key: Result<Option<String>, ()>,
}

macro_rules! changed {
    () => {
        "UPDATE tenants SET models_version = models_version + 1 FROM noted WHERE id = $2"
    };
}

impl Store {
    async fn sealed_providers(&self, tenant: TenantId) -> Result<(Vec<(Provider, Option<Vec<u8>>)>, Option<ModelRef>)> {
        let query = sqlx::query_as(
            "SELECT t.default_provider, t.default_model, p.provider, p.key
             FROM tenants t LEFT JOIN providers p ON p.tenant_id = t.id WHERE t.id = $1 ORDER BY p.name",
        );
        let rows: Vec<(Option<String>, Option<String>, Option<String>, _)> =
            query.bind(tenant.0).fetch_all(&self.pool).await?;
        let default = rows.first().and_then(|row| Some(ModelRef { provider: row.0.clone()?, model: row.1.clone()? }));
        let providers = rows.into_iter().filter_map(|(.., json, key)| Some((serde_json::from_str(&json?).ok()?, key)));
        Ok((providers.collect(), default))
    }

    pub async fn providers(&self, tenant: TenantId) -> Result<Providers> {
        let (sealed, default) = self.sealed_providers(tenant).await?;
        let items = sealed.into_iter().map(|(provider, key)| ProviderInfo { provider, has_key: key.is_some() });
        Ok(Providers { items: items.collect(), default })
    }

    /// With the tenant's default model.
    pub async fn usable_providers(&self, vault: &Vault, tenant: TenantId) -> Result<(Vec<Usable>, Option<ModelRef>)> {
        let (sealed, default) = self.sealed_providers(tenant).await?;
        let open = |(provider, key): (Provider, Option<Vec<u8>>)| {
            let key = key.map(|sealed| vault.open(&vault::provider_context(tenant, &provider.url), &sealed).ok_or(()));
            Usable { key: key.transpose(), provider }
        };
        Ok((sealed.into_iter().map(open).collect(), default))
    }

    pub async fn set_provider(&self, vault: &Vault, provider: &Provider, key: Key<'_>, deed: &Deed) -> Result<()> {
        let sql = noted!(
            ", stored AS (
                 INSERT INTO providers SELECT $2, $7, $8, $9, $10 FROM noted
                 ON CONFLICT (tenant_id, name) DO UPDATE SET url = $8, provider = $9,
                     key = CASE WHEN $11 AND providers.url = $8 THEN providers.key ELSE $10 END
             ) ",
            changed!()
        );
        let context = vault::provider_context(deed.actor.tenant, &provider.url);
        let sealed = if let Key::New(key) = key { Some(vault.seal(&context, key)) } else { None };
        let query = audit::query(sql, deed).bind(&provider.name).bind(&provider.url);
        let query = query.bind(serde_json::json!(provider).to_string()).bind(sealed).bind(matches!(key, Key::Keep));
        query.execute(&self.pool).await?;
        Ok(())
    }

    pub async fn remove_provider(&self, name: &str, deed: &Deed) -> Result<()> {
        let sql =
            noted!(", removed AS (DELETE FROM providers USING noted WHERE tenant_id = $2 AND name = $7) ", changed!());
        audit::query(sql, deed).bind(name).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn set_default_model(&self, model: Option<&ModelRef>, deed: &Deed) -> Result<()> {
        let sql = noted!(
            "UPDATE tenants SET default_provider = $7, default_model = $8, models_version = models_version + 1
             FROM noted WHERE id = $2"
        );
        let (provider, model) = model.map(|model| (&model.provider, &model.model)).unzip();
        audit::query(sql, deed).bind(provider).bind(model).execute(&self.pool).await?;
        Ok(())
    }
}
