//! Calls about a tenant's own models, for its admins.

use macro_rules_attribute::apply;

use crate::{events::ModelRef, wire, wire_enum};

#[apply(wire!)]
#[derive(Default)]
pub struct ListProviders {}

#[apply(wire!)]
#[derive(Default)]
pub struct Providers {
    pub items: Vec<ProviderInfo>,
    /// Absent for the operator's default.
    pub default: Option<ModelRef>,
}

/// Keys are never sent back.
#[apply(wire!)]
pub struct ProviderInfo {
    #[serde(flatten)]
    pub provider: Provider,
    pub has_key: bool,
}

#[apply(wire!)]
pub struct Provider {
    pub name: String,
    pub api: ProviderApi,
    /// The base URL, such as `https://api.openai.com/v1`. It must be public, or allowed by the operator.
    pub url: String,
    pub models: Vec<ProviderModel>,
}

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum ProviderApi {
    Openai,
    Anthropic,
}

#[apply(wire!)]
pub struct ProviderModel {
    pub id: String,
    /// 200,000 by default.
    pub context_window: Option<u32>,
    pub max_tokens: Option<u32>,
}

/// Adds a provider, or replaces the one with this name.
#[apply(wire!)]
pub struct SetProvider {
    #[serde(flatten)]
    pub provider: Provider,
    /// Absent to keep the stored key, which needs the same `url`. Empty for no key.
    pub key: Option<String>,
}

#[apply(wire!)]
pub struct RemoveProvider {
    pub name: String,
}

/// The model that sessions begin with, unless they choose one.
#[apply(wire!)]
pub struct SetDefaultModel {
    pub model: Option<ModelRef>,
}
