//! Calls about the caller and their tenant.

use macro_rules_attribute::apply;

use crate::{message::Author, wire, wire_enum};

#[apply(wire!)]
#[derive(Default)]
pub struct WhoAmI {}

#[apply(wire!)]
pub struct Me {
    pub user: Author,
    pub tenant: String,
    pub role: TenantRole,
    /// The replies come from the scripted model, because no real one is set.
    pub demo: bool,
}

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum TenantRole {
    Admin,
    Member,
}

/// Stores a credential for the caller's clones and pushes, in place of any for the same URL.
#[apply(wire!)]
pub struct SetGitCredential {
    /// It serves repositories at or under this URL, such as `https://github.com/acme`. The longest match wins.
    pub url: String,
    pub username: Option<String>,
    pub token: String,
}

#[apply(wire!)]
pub struct RemoveGitCredential {
    pub url: String,
}

#[apply(wire!)]
#[derive(Default)]
pub struct ListGitCredentials {}

/// Tokens are never sent back.
#[apply(wire!)]
pub struct GitCredentials {
    pub items: Vec<GitCredential>,
}

#[apply(wire!)]
pub struct GitCredential {
    pub url: String,
    pub username: String,
}

#[apply(wire!)]
#[derive(Default)]
pub struct GetAllowedHosts {}

/// The public hosts that the tenant's agents may reach without an approval. Only an admin sets them.
#[apply(wire!)]
pub struct AllowedHosts {
    pub hosts: Vec<String>,
}

#[apply(wire!)]
#[derive(Default)]
pub struct ListPlugins {}

/// The boot manifest: the ES modules in the operator's plugin directory.
#[apply(wire!)]
pub struct Plugins {
    pub plugins: Vec<Plugin>,
}

#[apply(wire!)]
pub struct Plugin {
    /// The file's name without its extension.
    pub id: String,
    /// Relative to the page. It holds the revision, so it is cached for ever.
    pub url: String,
    pub revision: String,
}
