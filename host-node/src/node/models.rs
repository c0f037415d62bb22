//! The models of each tenant: its own, and then the operator's.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use remuda_egress::Guard;
use remuda_model::{Api, Catalog, Model, Options};
use remuda_proto::{TenantId, calls::ProviderApi, events::ModelRef};
use remuda_store::providers::Usable;

use super::Shared;

const CONTEXT_WINDOW: u32 = 200_000;
const STALL_TIMEOUT: Duration = Duration::from_secs(300);

/// A tenant's catalog at one version.
#[derive(Clone)]
pub struct Models {
    pub version: i64,
    pub catalog: Arc<Catalog>,
}

pub struct Catalogs {
    pub operator: Arc<Catalog>,
    tenants: Mutex<HashMap<TenantId, Models>>,
}

impl Catalogs {
    pub fn new(operator: Catalog) -> Self {
        Self { operator: Arc::new(operator), tenants: Mutex::default() }
    }

    /// A tenant's keys stay in memory only while one of its sessions is loaded.
    pub(super) fn forget_unused(&self) {
        self.tenants.lock().retain(|_, models| Arc::strong_count(&models.catalog) > 1);
    }
}

/// Nothing of the operator's settings goes into these, so neither can the operator's key.
fn own_models(Usable { provider, key }: Usable, guard: &Arc<Guard>) -> Vec<Model> {
    let Ok(url) = provider.url.parse() else { return Vec::new() };
    let options = Options {
        provider: provider.name,
        api: if provider.api == ProviderApi::Openai { Api::OpenAi } else { Api::Anthropic },
        key: key.clone().unwrap_or_default(),
        model: String::new(),
        max_tokens: None,
        context_window: 0,
        extra: Default::default(),
        stall_timeout: STALL_TIMEOUT,
        url,
    };
    let base = match key {
        Ok(_) => Model::guarded(options, guard),
        Err(()) => {
            Model::unusable(options, "its key was stored under another REMUDA_SECRET; an admin must set it again")
        }
    };
    let models = provider.models.into_iter();
    models
        .map(|model| base.sibling(model.id, model.context_window.unwrap_or(CONTEXT_WINDOW).into(), model.max_tokens))
        .collect()
}

fn merge(mut all: Vec<Model>, operator: &Catalog, default: Option<ModelRef>) -> Catalog {
    let shadowed: Vec<_> = all.iter().map(Model::reference).collect();
    all.extend(operator.all().filter(|model| !shadowed.contains(&model.reference())).cloned());
    let position = |wanted: ModelRef| all.iter().position(|model| model.reference() == wanted);
    let default = default.and_then(position).or_else(|| position(operator.default.reference()));
    Catalog { default: all.remove(default.unwrap_or(0)), others: all }
}

impl Shared {
    /// At least as new as `version`.
    pub async fn models(&self, tenant: TenantId, version: i64) -> remuda_store::Result<Models> {
        let (operator, guard) = (self.catalogs.operator.clone(), self.guard.clone());
        if version == 0 {
            return Ok(Models { version, catalog: operator });
        }
        if let Some(known) = self.catalogs.tenants.lock().get(&tenant).filter(|known| known.version >= version) {
            return Ok(known.clone());
        }
        let (providers, default) = self.store.usable_providers(&self.vault, tenant).await?;
        // Making a client reads the system's certificates.
        let catalog = tokio::task::block_in_place(|| {
            merge(providers.into_iter().flat_map(|provider| own_models(provider, &guard)).collect(), &operator, default)
        });
        let models = Models { version, catalog: Arc::new(catalog) };
        self.catalogs.tenants.lock().insert(tenant, models.clone());
        Ok(models)
    }
}
