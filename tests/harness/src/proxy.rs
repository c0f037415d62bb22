//! A TCP proxy on loopback whose link can be delayed, held or cut, one way or both.

use std::{
    net::SocketAddr,
    sync::{Arc, OnceLock},
    time::Duration,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::watch,
    task::{JoinHandle, JoinSet},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Flow {
    Open,
    /// Each read waits this long.
    Delayed(Duration),
    /// Nothing passes and nothing is closed, as when packets are dropped.
    Held,
    /// A connection is closed as soon as it carries something this way, which is lost.
    Cut,
}

pub struct Proxy {
    pub address: SocketAddr,
    target: Arc<OnceLock<SocketAddr>>,
    /// Towards the server, and back.
    flows: watch::Sender<[Flow; 2]>,
    resets: watch::Sender<()>,
    task: JoinHandle<()>,
}

impl Proxy {
    pub async fn to(target: SocketAddr) -> Self {
        let proxy = Self::unaimed().await;
        proxy.aim(target);
        proxy
    }

    /// For a server that must know the proxy's address before it has its own.
    pub async fn unaimed() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, target) = (listener.local_addr().unwrap(), Arc::<OnceLock<SocketAddr>>::default());
        let (flows, resets) = (watch::Sender::new([Flow::Open; 2]), watch::Sender::new(()));
        let (aimed, flow, reset) = (target.clone(), flows.subscribe(), resets.clone());
        let task = tokio::spawn(async move {
            let mut links = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                while links.try_join_next().is_some() {}
                links.spawn(link(client, aimed.get().copied(), flow.clone(), reset.subscribe()));
            }
        });
        Self { address, target, flows, resets, task }
    }

    pub fn aim(&self, target: SocketAddr) {
        assert!(target.ip().is_loopback());
        self.target.set(target).unwrap();
    }

    pub fn set(&self, to_server: Flow, to_client: Flow) {
        self.flows.send_replace([to_server, to_client]);
    }

    pub fn heal(&self) {
        self.set(Flow::Open, Flow::Open);
    }

    /// Closes every open connection.
    pub fn reset(&self) {
        self.resets.send_replace(());
    }

    /// Stops listening, so that connections are refused as a dead server's are.
    pub fn close(&self) {
        self.task.abort();
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.close();
    }
}

async fn link(
    client: TcpStream,
    target: Option<SocketAddr>,
    flows: watch::Receiver<[Flow; 2]>,
    mut reset: watch::Receiver<()>,
) -> Option<()> {
    let server = TcpStream::connect(target?).await.ok()?;
    client.set_nodelay(true).and(server.set_nodelay(true)).ok()?;
    let ((client_read, client_write), (server_read, server_write)) = (client.into_split(), server.into_split());
    tokio::select! {
        _ = pump(client_read, server_write, flows.clone(), 0) => None,
        _ = pump(server_read, client_write, flows, 1) => None,
        _ = reset.changed() => None,
    }
}

async fn pump(
    mut from: OwnedReadHalf,
    mut to: OwnedWriteHalf,
    mut flows: watch::Receiver<[Flow; 2]>,
    way: usize,
) -> Option<()> {
    let mut buffer = vec![0; 16 << 10];
    loop {
        let read = from.read(&mut buffer).await;
        let flow = flows.wait_for(|flows| flows[way] != Flow::Held).await.ok()?[way];
        let length = read.ok().filter(|length| *length > 0 && flow != Flow::Cut)?;
        if let Flow::Delayed(delay) = flow {
            tokio::time::sleep(delay).await;
        }
        to.write_all(&buffer[..length]).await.ok()?;
    }
}
