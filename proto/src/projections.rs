//! The values of the built-in projections.

use macro_rules_attribute::apply;

use crate::{events::Permission, wire};

/// The projection `tokenUsage`: the sum over the whole session.
#[apply(wire!)]
#[derive(Default)]
pub struct TokenUsage {
    pub uncached_input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
}

/// The projection `permissions`.
#[apply(wire!)]
#[derive(Default)]
pub struct Permissions {
    pub current_value: Permission,
}

#[cfg(test)]
pub(crate) fn visit(visitor: &mut impl ts_rs::TypeVisitor) {
    visitor.visit::<TokenUsage>();
    visitor.visit::<Permissions>();
}
