//! The calls about the cluster.

use remuda_proto::{Error, calls::*, names};
use remuda_store::Store;

use crate::admission::Principal;

/// The right to look at the cluster and to drain its nodes.
pub struct Operator(pub Store);

impl Principal {
    pub fn operator(&self) -> Result<Operator, Error> {
        let refused = || Error::forbidden("this is for operators; see `remuda admin operator`");
        self.identity.operator.then(|| Operator(self.gateway.store.clone())).ok_or_else(refused)
    }
}

impl Operator {
    pub async fn nodes(self, _: ListNodes) -> Result<Nodes, Error> {
        Ok(Nodes { items: self.0.node_infos().await? })
    }

    pub async fn drain(self, args: DrainNode) -> Result<Accepted, Error> {
        let found = self.0.ask_to_drain(&names::tidy(&args.node)).await?;
        found.then_some(ACCEPTED).ok_or_else(|| Error::invalid("node: no host node has this id or address"))
    }

    pub async fn sessions(self, args: ListPlacements) -> Result<Placements, Error> {
        Ok(self.0.placements(args.node.as_deref().map(names::tidy).as_deref()).await?)
    }
}
