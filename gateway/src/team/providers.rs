//! A tenant's own models.

use remuda_proto::{
    Error,
    calls::{internal::CheckProvider, *},
    limits, names,
};
use remuda_store::providers::Key;
use url::Url;

use super::Admin;
use crate::admission::Principal;

const LEAST_CONTEXT: u32 = 1000;

fn clean(Provider { name, api, url, mut models }: Provider) -> Result<Provider, Error> {
    let name = names::label(&name).map_err(|reason| Error::invalid(format!("name: {reason}")))?;
    let url = Url::parse(url.trim())
        .ok()
        .filter(|parsed| matches!(parsed.scheme(), "http" | "https") && url.len() <= limits::NAME_BYTES);
    let url = url.ok_or_else(|| Error::invalid("url: expected a URL that starts with https:// or http://"))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid("url: it holds a user or a password, which would be shown; give that as the key"));
    }
    if !(1..=limits::PROVIDER_MODELS).contains(&models.len()) {
        return Err(Error::invalid(format!("models: expected 1 to {}", limits::PROVIDER_MODELS)));
    }
    for (index, model) in models.iter_mut().enumerate() {
        model.id = names::label(&model.id).map_err(|reason| Error::invalid(format!("models[{index}].id: {reason}")))?;
        if model.context_window.is_some_and(|tokens| tokens < LEAST_CONTEXT) || model.max_tokens == Some(0) {
            return Err(Error::invalid(format!(
                "models[{index}]: contextWindow must be at least {LEAST_CONTEXT}, and maxTokens 1"
            )));
        }
    }
    Ok(Provider { name, api, url: url.as_str().trim_end_matches('/').to_owned(), models })
}

/// A host node judges the URL, since the address guard is theirs.
pub async fn set_provider(principal: Principal, rpc_id: String, args: SetProvider) -> Result<Accepted, Error> {
    let admin = principal.admin(principal.actor(&rpc_id, &args))?;
    let (provider, stored) = (clean(args.provider)?, admin.store.providers(admin.tenant()).await?.items);
    let earlier = stored.iter().find(|stored| stored.provider.name == provider.name);
    if earlier.is_none() && stored.len() >= limits::PROVIDERS {
        return Err(Error::too_large(format!("a tenant may have {} providers", limits::PROVIDERS)));
    }
    let key = match args.key.as_deref().map(str::trim) {
        // Otherwise an admin could read the key by pointing it at a server of their own.
        None if earlier.is_some_and(|earlier| earlier.has_key && earlier.provider.url != provider.url) => {
            return Err(Error::invalid("key: give it again when the url changes"));
        }
        None => Key::Keep,
        Some("") => Key::None,
        Some(key) if key.len() <= limits::NAME_BYTES && key.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Key::New(key)
        }
        Some(_) => {
            return Err(Error::invalid(format!(
                "key: expected at most {} visible ASCII characters",
                limits::NAME_BYTES
            )));
        }
    };
    principal.call_any(None, &CheckProvider { provider: provider.clone() }).await?;
    let detail = format!("{}{}", provider.url, if matches!(key, Key::New(_)) { ", with a new key" } else { "" });
    let deed = admin.actor.did(AuditAction::ProviderChanged, &provider.name, detail);
    Ok(admin.store.set_provider(&admin.vault, &provider, key, &deed).await.map(|()| ACCEPTED)?)
}

pub async fn set_default_model(principal: Principal, rpc_id: String, args: SetDefaultModel) -> Result<Accepted, Error> {
    let admin = principal.admin(principal.actor(&rpc_id, &args))?;
    if let Some(wanted) = &args.model {
        let catalog = principal.call_any(None, &GetModelCatalog {}).await?;
        let catalog: ModelCatalog = serde_json::from_slice(&catalog).map_err(|_| Error::internal())?;
        let group = catalog.groups.iter().find(|group| group.id == wanted.provider);
        if !group.is_some_and(|group| group.models.iter().any(|model| model.id == wanted.model)) {
            return Err(Error::invalid("model: the catalog has no such model; see session/modelCatalog"));
        }
    }
    let name = args
        .model
        .as_ref()
        .map_or_else(|| "the operator's".to_owned(), |model| format!("{}/{}", model.provider, model.model));
    let deed = admin.actor.did(AuditAction::DefaultModelChanged, name, "");
    Ok(admin.store.set_default_model(args.model.as_ref(), &deed).await.map(|()| ACCEPTED)?)
}

impl Admin {
    pub async fn providers(self, _: ListProviders) -> Result<Providers, Error> {
        Ok(self.store.providers(self.tenant()).await?)
    }

    pub async fn remove_provider(self, RemoveProvider { name }: RemoveProvider) -> Result<Accepted, Error> {
        let name = names::tidy(&name);
        Ok(self
            .store
            .remove_provider(&name, &self.actor.did(AuditAction::ProviderRemoved, &name, ""))
            .await
            .map(|()| ACCEPTED)?)
    }
}
