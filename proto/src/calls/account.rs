//! Calls about the caller: who they are, and their credentials.

use macro_rules_attribute::apply;
use uuid::Uuid;

use super::TenantRole;
use crate::{Millis, SessionRef, message::Author, wire, wire_enum};

#[apply(wire!)]
#[derive(Default)]
pub struct WhoAmI {}

#[apply(wire!)]
pub struct Me {
    pub user: Author,
    pub tenant: String,
    pub role: TenantRole,
    /// The tenants that this sign-in can switch to, this one too.
    pub tenants: Vec<String>,
    /// May use the `operator/` calls.
    pub operator: bool,
    /// The replies come from the scripted model, because no real one is set.
    pub demo: bool,
    /// The milliseconds for which the credential is good at least, unless it is revoked. Absent if it has no end.
    pub expires_in: Option<crate::Millis>,
}

/// Moves a sign-in, with all its tabs, to the tenant with this name, or to the one that holds this session.
#[apply(wire!)]
pub struct SwitchTenant {
    pub tenant: Option<String>,
    pub session_id: Option<SessionRef>,
}

/// Revokes the credential that the call is made with.
#[apply(wire!)]
#[derive(Default)]
pub struct SignOut {}

#[apply(wire!)]
#[derive(Default)]
pub struct ListCredentials {}

/// Newest first.
#[apply(wire!)]
pub struct Credentials {
    pub items: Vec<CredentialInfo>,
}

#[apply(wire!)]
pub struct CredentialInfo {
    pub id: Uuid,
    pub kind: CredentialKind,
    /// What its maker called a token, or the `User-Agent` of a sign-in.
    pub name: String,
    pub tenant: String,
    pub created_at: Millis,
    /// To the hour.
    pub used_at: Option<Millis>,
    pub expires_at: Option<Millis>,
    /// The call was made with it.
    pub current: bool,
}

#[apply(wire_enum!)]
#[derive(Copy, Eq)]
pub enum CredentialKind {
    Token,
    /// Works once, and gives a sign-in.
    Link,
    SignIn,
}

/// An API token for the caller, in this tenant. One that is made with a token does not outlive that.
#[apply(wire!)]
pub struct CreateToken {
    pub name: String,
    /// 90 by default, 366 at most.
    pub expires_in_days: Option<u16>,
    /// The BLAKE3 hash, in hex, of a token that a terminal has made up and waits with. That is then the token.
    pub token_hash: Option<String>,
}

#[apply(wire!)]
pub struct NewToken {
    pub id: Uuid,
    /// It cannot be read again. Empty if `tokenHash` was given.
    pub token: String,
    pub expires_at: Option<Millis>,
}

/// A link that signs the caller in on another device. It needs a sign-in by link, and works once, within 15 minutes.
#[apply(wire!)]
#[derive(Default)]
pub struct CreateLink {}

#[apply(wire!)]
pub struct NewLink {
    /// Relative to the page.
    pub link: String,
}

#[apply(wire!)]
pub struct RevokeCredential {
    pub id: Uuid,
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
