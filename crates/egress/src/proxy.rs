//! The HTTP proxy that is a sandbox's one way out.

use std::{convert::Infallible, error::Error, sync::Arc};

use bytes::Bytes;
use http_body_util::{BodyExt, Full, combinators::UnsyncBoxBody};
use hyper::{Method, Request, Response, StatusCode, body::Incoming, header, service::service_fn, upgrade::OnUpgrade};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use remuda_proto::hosts::Destination;
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use crate::{CONNECT_TIMEOUT, Egress, Refusal, Remote, http::unreachable};

const CONNECTIONS: usize = 128;

pub(crate) type Body = UnsyncBoxBody<Bytes, Box<dyn Error + Send + Sync>>;

pub(crate) fn text(status: StatusCode, text: String) -> Response<Body> {
    let mut response = Response::new(Full::from(text).map_err(Into::into).boxed_unsync());
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, header::HeaderValue::from_static("text/plain"));
    response
}

/// One connection from the sandbox. All its work stays inside its task, so that dropping the proxy cuts everything.
struct Connection {
    egress: Egress,
    remote: Option<Arc<Remote>>,
    tunnel: Mutex<Option<(OnUpgrade, TcpStream)>>,
    upstreams: Mutex<JoinSet<hyper::Result<()>>>,
}

impl Egress {
    /// Serves until it is dropped.
    pub async fn serve(&self, listener: TcpListener, remote: Option<Arc<Remote>>) -> Infallible {
        let mut connections = JoinSet::new();
        loop {
            while connections.try_join_next().is_some() {}
            if connections.len() >= CONNECTIONS {
                connections.join_next().await;
            }
            match listener.accept().await {
                Ok((socket, _)) => {
                    let (egress, remote, (tunnel, upstreams)) = (self.clone(), remote.clone(), Default::default());
                    connections.spawn(Connection { egress, remote, tunnel, upstreams }.serve(socket));
                }
                Err(_) => tokio::time::sleep(std::time::Duration::from_millis(50)).await,
            }
        }
    }
}

impl Connection {
    async fn serve(self, socket: TcpStream) -> Option<()> {
        socket.set_nodelay(true).ok()?;
        let service = service_fn(|request| async {
            Ok::<_, Infallible>(self.answer(request).await.unwrap_or_else(|refusal| {
                self.egress.note(&refusal);
                let status = if matches!(refusal, Refusal::Unreachable(..)) {
                    StatusCode::BAD_GATEWAY
                } else {
                    StatusCode::FORBIDDEN
                };
                text(status, format!("Remuda's proxy: {refusal}\n"))
            }))
        });
        hyper::server::conn::http1::Builder::new()
            .serve_connection(TokioIo::new(socket), service)
            .with_upgrades()
            .await
            .ok()?;
        let (upgrade, mut upstream) = self.tunnel.lock().take()?;
        tokio::io::copy_bidirectional(&mut TokioIo::new(upgrade.await.ok()?), &mut upstream).await.ok().map(drop)
    }

    async fn answer(&self, mut request: Request<Incoming>) -> Result<Response<Body>, Refusal> {
        let (uri, tunnels) = (request.uri().clone(), request.method() == Method::CONNECT);
        if let Some(remote) = self.remote.as_ref().filter(|_| uri.host() == Some(Remote::HOST)) {
            return remote.answer(&self.egress, request).await;
        }
        let destination = uri.host().filter(|_| tunnels || uri.scheme_str() == Some("http"));
        let destination = destination.and_then(|host| Destination::new(host, uri.port_u16().unwrap_or(80)));
        let destination =
            destination.ok_or_else(|| Refusal::Invalid("expected CONNECT or an absolute http URL".to_owned()))?;
        self.egress.approve(&destination).await?;
        let addresses = self.egress.addresses(&destination).await?;
        let failed = |error: &(dyn Error + 'static)| unreachable(&destination, error);
        let upstream = tokio::time::timeout(CONNECT_TIMEOUT, TcpStream::connect(&addresses[..])).await;
        let upstream = upstream.map_err(|error| failed(&error))?.map_err(|error| failed(&error))?;
        let _ = upstream.set_nodelay(true);
        if tunnels {
            *self.tunnel.lock() = Some((hyper::upgrade::on(&mut request), upstream));
            return Ok(text(StatusCode::OK, String::new()));
        }

        *request.uri_mut() = uri.path_and_query().cloned().map(Into::into).unwrap_or_default();
        request.headers_mut().remove("proxy-connection");
        // The header must name the host that was approved, not another site on the same server.
        request.headers_mut().insert(header::HOST, destination.to_string().try_into().map_err(|error| failed(&error))?);
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(TokioIo::new(upstream)).await.map_err(|error| failed(&error))?;
        {
            let mut upstreams = self.upstreams.lock();
            while upstreams.try_join_next().is_some() {}
            upstreams.spawn(connection);
        }
        let response = sender.send_request(request).await.map_err(|error| failed(&error))?;
        Ok(response.map(|body| body.map_err(Into::into).boxed_unsync()))
    }
}
