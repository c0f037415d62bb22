//! Identifiers and counters, each a type of its own so that they cannot be swapped.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use uuid::Uuid;

macro_rules! uuid_types {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS, JsonSchema)]
        pub struct $name(pub Uuid);

        impl $name {
            pub fn fresh() -> Self {
                Self(Uuid::now_v7())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

uuid_types! {
    /// Made by the server and never reused, so a stale reference can never reach another person's session.
    SessionId,
    /// Nothing is shared between tenants.
    TenantId,
    /// A person, who may belong to several tenants.
    UserId,
    /// One life of a host process. A node that was given up for dead comes back under a new id.
    NodeId,
    /// A saved state of a workspace. It is looked up under the session's own prefix, so knowing one gives no access.
    CheckpointId,
}

/// A person within one tenant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Member {
    pub tenant: TenantId,
    pub user: UserId,
}

/// A session id as a caller typed it. Only an authorization check turns it into a `SessionId`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
pub struct SessionRef(pub String);

impl SessionRef {
    pub fn parse(&self) -> Option<SessionId> {
        self.0.trim().parse().ok().map(SessionId)
    }
}

impl From<SessionId> for SessionRef {
    fn from(id: SessionId) -> Self {
        Self(id.to_string())
    }
}

/// A session with its root, which is the unit of ownership.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    pub session: SessionId,
    pub root: SessionId,
}

/// An event's position in its log, from 0 with no gaps. It also versions every fold of the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS, JsonSchema)]
pub struct Seq(pub i64);

impl Seq {
    /// The cursor of an empty log.
    pub const NONE: Self = Self(-1);
    pub const FIRST: Self = Self(0);
    pub const MAX: Self = Self(i64::MAX);

    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    #[must_use]
    pub fn previous(self) -> Self {
        Self(self.0.saturating_sub(1))
    }
}

/// Rises with every claim of a session. Postgres refuses an append that names an older one, which is what makes a
/// wrong guess about an owner's death harmless.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Epoch(pub i64);

/// Names one call by one person across all its repeats. It is a hash, so any id that a client picks fits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallKey(pub Uuid);

impl CallKey {
    /// For a change that nobody repeats.
    pub fn fresh() -> Self {
        Self(Uuid::now_v7())
    }

    pub fn new(user: UserId, method: &str, id: &str) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(user.0.as_bytes()).update(method.as_bytes()).update(b"\0").update(id.as_bytes());
        let mut bytes = [0; 16];
        hasher.finalize_xof().fill(&mut bytes);
        Self(Uuid::from_bytes(bytes))
    }
}

/// `sha256:` and the hash of an attachment or a long output. Like a checkpoint, it opens nothing outside its session.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, TS, JsonSchema)]
pub struct BlobId(pub String);

impl BlobId {
    /// Where the sandbox and the file tools show a session's blobs.
    pub const DIRECTORY: &str = "/blobs";

    pub fn from_hex(hex: &str) -> Self {
        Self(format!("sha256:{hex}"))
    }

    /// `None` if the id is malformed, so that it never becomes part of a path.
    pub fn hex(&self) -> Option<&str> {
        let is_hash = |hex: &&str| hex.len() == 64 && hex.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        self.0.strip_prefix("sha256:").filter(is_hash)
    }

    pub fn path(&self) -> String {
        format!("{}/{}", Self::DIRECTORY, self.hex().unwrap_or("missing"))
    }
}
