//! Calls about the cluster, for its operators. They show no title and no text of any session.

use macro_rules_attribute::apply;

use crate::{Millis, NodeId, SessionId, wire};

#[apply(wire!)]
#[derive(Default)]
pub struct ListNodes {}

#[apply(wire!)]
pub struct Nodes {
    pub items: Vec<NodeInfo>,
}

#[apply(wire!)]
pub struct NodeInfo {
    pub id: NodeId,
    pub address: String,
    pub version: String,
    pub joined_at: Millis,
    /// Since its last heartbeat.
    pub silence_ms: Millis,
    pub draining: bool,
    /// The root sessions that it owns.
    pub sessions: u64,
    pub running_turns: u32,
}

/// The node hands its sessions over and exits, as on SIGTERM.
#[apply(wire!)]
pub struct DrainNode {
    /// Its id or its address.
    pub node: String,
}

#[apply(wire!)]
#[derive(Default)]
pub struct ListPlacements {
    /// A node's id or address.
    pub node: Option<String>,
}

/// The sessions that a node owns or that need one, running ones first.
#[apply(wire!)]
pub struct Placements {
    pub items: Vec<PlacedSession>,
    pub truncated: bool,
}

#[apply(wire!)]
pub struct PlacedSession {
    pub session_id: SessionId,
    pub tenant: String,
    /// The email or the name of the person who owns it.
    pub person: String,
    /// The node's address.
    pub node: Option<String>,
    pub running: bool,
    pub waiting: bool,
    pub events: i64,
    pub changed_at: Millis,
}
