//! Calls that only gateways make, on behalf of a stream, a plain route or another call.

use macro_rules_attribute::apply;

use super::{Accepted, Created, ImportResult, Receipt};
use crate::{
    BlobId, Seq, SessionId,
    catalog::{Call, Endpoint},
    frames::JobRow,
    wire, wire_enum,
};

/// Waits a few seconds for output past `from`.
#[apply(wire!)]
pub struct ReadJob {
    pub job_id: String,
    pub from: u64,
    pub wait: bool,
}

#[apply(wire!)]
pub struct JobOutput {
    pub job: JobRow,
    pub text: String,
    pub next: u64,
}

/// Fills the target, which is new, from `source`, which the caller may see.
#[apply(wire!)]
pub struct Seed {
    pub source: SessionId,
    /// A `turn/end`.
    pub through: Seq,
}

/// Removes what is left of a session that is marked as deleted.
#[apply(wire!)]
pub struct Purge {}

/// The request's body is the file.
#[apply(wire!)]
pub struct PutFile {
    pub path: String,
}

#[apply(wire!)]
pub struct PutAttachment {
    pub name: String,
}

/// Goes by the `Import` rpc.
#[apply(wire!)]
pub struct Import {}

/// Whether a tenant may have this provider.
#[apply(wire!)]
pub struct CheckProvider {
    pub provider: super::Provider,
}

/// Goes by the `Download` rpc.
#[apply(wire_enum!)]
pub enum Download {
    File(String),
    Blob(BlobId),
    Patch,
    Archive,
    /// As dsh's ZIP.
    Export {
        subagents: bool,
    },
    Markdown,
}

macro_rules! internal {
    ($($args:ident => $output:ty,)*) => {$(
        impl Endpoint for $args {
            const NAME: &'static str = concat!("internal/", stringify!($args));
            const ARGS_KEY: &'static str = "request";
            type Output = $output;
        }
        impl Call for $args {}
    )*};
}

internal! {
    ReadJob => JobOutput,
    Seed => Created,
    Purge => Accepted,
    PutFile => Accepted,
    PutAttachment => Receipt,
    CheckProvider => Accepted,
    Import => ImportResult,
    Download => (),
}
