//! Remuda's contracts. The JSON types are the public protocol; [`grpc`] is between gateways and host nodes.

pub mod calls;
pub mod cards;
pub mod catalog;
#[cfg(test)]
mod describe;
pub mod envelope;
mod error;
pub mod events;
pub mod frames;
pub mod grpc;
pub mod hosts;
mod ids;
pub mod json;
pub mod limits;
pub mod message;
pub mod names;
pub mod projections;
mod secret;
pub mod stream;

pub use error::{Error, ErrorCode};
pub use ids::{
    BlobId, CallKey, CheckpointId, Epoch, Member, NodeId, Seq, SessionId, SessionRef, Target, TenantId, UserId,
};
pub use secret::Secret;

macro_rules_attribute::attribute_alias! {
    #[apply(wire!)] =
        #[serde_with::skip_serializing_none]
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase")]
        #[ts(optional_fields)];

    #[apply(wire_enum!)] =
        #[serde_with::skip_serializing_none]
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS, schemars::JsonSchema)]
        #[serde(rename_all = "kebab-case", rename_all_fields = "camelCase")]
        #[ts(optional_fields)];
}

/// Unix milliseconds, the protocol's only unit of time.
pub type Millis = i64;

/// This machine's clock.
pub fn now() -> Millis {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as Millis)
}
