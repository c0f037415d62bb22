//! The service of a host node, and how its callers prove that they belong to the cluster.

use tonic::{
    Request, Status,
    metadata::{MetadataMap, MetadataValue},
    service::Interceptor,
    transport::{ClientTlsConfig, Endpoint, ServerTlsConfig},
};
use uuid::Uuid;

use crate::{NodeId, Secret, SessionId, limits::MIB};

mod generated {
    #![allow(clippy::all)]
    tonic::include_proto!("remuda.host.v1");
}
pub use generated::*;

/// Above any one event, page or batch.
pub const MESSAGE_BYTES: usize = 128 * MIB;

const PASS: &str = "remuda-pass";

impl From<Uuid> for Id {
    fn from(id: Uuid) -> Self {
        let (high, low) = id.as_u64_pair();
        Self { high, low }
    }
}

/// A missing id becomes the nil id, which names nothing.
pub fn uuid(id: Option<Id>) -> Uuid {
    id.map_or(Uuid::nil(), |id| Uuid::from_u64_pair(id.high, id.low))
}

impl From<crate::Target> for Target {
    fn from(target: crate::Target) -> Self {
        Self { session: Some(target.session.0.into()), root: Some(target.root.0.into()) }
    }
}

impl From<Target> for crate::Target {
    fn from(target: Target) -> Self {
        Self { session: SessionId(uuid(target.session)), root: SessionId(uuid(target.root)) }
    }
}

/// Makes and checks passes. A pass opens one node, so whoever takes over a dead node's address learns nothing of use.
#[derive(Clone)]
pub struct NodeKey {
    keys: Vec<[u8; 32]>,
    /// Set if nodes speak TLS to each other.
    pub tls: Option<(ServerTlsConfig, ClientTlsConfig)>,
}

impl NodeKey {
    pub fn new(secret: &Secret) -> Self {
        Self { keys: secret.derive("remuda 2027 node pass"), tls: None }
    }

    pub fn pass(&self, node: NodeId) -> Pass {
        let mut value: MetadataValue<_> =
            format!("{node}.{}", sign(&self.keys[0], node)).parse().expect("a pass is ASCII");
        value.set_sensitive(true);
        Pass(value)
    }

    /// The node that a request is meant for, if the cluster's secret signed it.
    pub fn check(&self, metadata: &MetadataMap) -> Option<NodeId> {
        let (node, signature) = metadata.get(PASS)?.to_str().ok()?.split_once('.')?;
        let node = NodeId(node.parse().ok()?);
        // `blake3::Hash` compares in constant time.
        let signature = blake3::Hash::from_hex(signature).ok()?;
        self.keys.iter().any(|key| signature == sign(key, node)).then_some(node)
    }
}

fn sign(key: &[u8; 32], node: NodeId) -> blake3::Hash {
    blake3::keyed_hash(key, node.0.as_bytes())
}

#[derive(Clone)]
pub struct Pass(MetadataValue<tonic::metadata::Ascii>);

impl Interceptor for Pass {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        request.metadata_mut().insert(PASS, self.0.clone());
        Ok(request)
    }
}

pub type Client =
    host_client::HostClient<tonic::service::interceptor::InterceptedService<tonic::transport::Channel, Pass>>;

/// A client of the node at `address`. It connects at its first call, and again after a failure.
pub fn dial(key: &NodeKey, node: NodeId, address: &str) -> Result<Client, tonic::transport::Error> {
    use std::time::Duration;
    let endpoint = match &key.tls {
        Some((_, tls)) => Endpoint::from_shared(format!("https://{address}"))?.tls_config(tls.clone())?,
        None => Endpoint::from_shared(format!("http://{address}"))?,
    };
    let channel = endpoint
        .connect_timeout(Duration::from_secs(2))
        .http2_keep_alive_interval(Duration::from_secs(2))
        .keep_alive_timeout(Duration::from_secs(5))
        .initial_stream_window_size(4 * MIB as u32)
        .initial_connection_window_size(16 * MIB as u32)
        .connect_lazy();
    Ok(host_client::HostClient::with_interceptor(channel, key.pass(node)).max_decoding_message_size(MESSAGE_BYTES))
}
