//! The gRPC service. It trusts the caller's identity in a request, because only the cluster's secret makes a pass.

mod call;
mod content;
mod download;
mod feed;
mod files;
mod image;
mod job_output;
mod lifecycle;
mod upload;

use std::{sync::Arc, time::Duration};

pub use files::stored;
use futures_util::{StreamExt, stream::BoxStream};
use remuda_proto::grpc::{self, host_server};
use tokio::{net::TcpListener, sync::watch};
use tonic::{
    Request, Response, Status, Streaming,
    transport::{Server, server::TcpIncoming},
};

use crate::node::Node;

struct Service;

pub async fn serve(listener: TcpListener, current: watch::Receiver<Arc<Node>>) -> Result<(), tonic::transport::Error> {
    let server = match current.borrow().key.tls.clone() {
        Some((tls, _)) => Server::builder().tls_config(tls)?,
        None => Server::builder(),
    };
    // Runs on the headers, so a stranger's body is never read.
    let admit = move |mut request: Request<()>| {
        let node = current.borrow().clone();
        match node.key.check(request.metadata()) {
            None => return Err(Status::unauthenticated("no valid pass; is REMUDA_SECRET the same on every node?")),
            Some(id) if id != node.id => return Err(Status::not_found("another node has this address now")),
            Some(_) => request.extensions_mut().insert(node),
        };
        Ok(request)
    };
    let service = host_server::HostServer::new(Service).max_decoding_message_size(grpc::MESSAGE_BYTES);
    server
        .http2_keepalive_interval(Some(Duration::from_secs(5)))
        .http2_keepalive_timeout(Some(Duration::from_secs(10)))
        .max_concurrent_streams(None)
        .initial_connection_window_size(Some(16 << 20))
        .serve_with_incoming(
            tonic::service::interceptor::InterceptedService::new(service, admit),
            TcpIncoming::from(listener).with_nodelay(Some(true)),
        )
        .await
}

fn node<T>(request: &Request<T>) -> Result<Arc<Node>, Status> {
    request.extensions().get().cloned().ok_or_else(|| Status::unauthenticated("the request was not admitted"))
}

#[tonic::async_trait]
impl host_server::Host for Service {
    type DownloadStream = BoxStream<'static, Result<grpc::CallResponse, Status>>;
    type FeedStream = BoxStream<'static, Result<grpc::FeedResponse, Status>>;

    async fn identify(&self, _: Request<grpc::IdentifyRequest>) -> Result<Response<grpc::IdentifyResponse>, Status> {
        Ok(Response::new(grpc::IdentifyResponse {}))
    }

    async fn adopt(&self, request: Request<grpc::Target>) -> Result<Response<grpc::Nothing>, Status> {
        let node = node(&request)?;
        node.sessions.open(&node, request.into_inner().into());
        Ok(Response::new(grpc::Nothing {}))
    }

    async fn call(&self, request: Request<grpc::CallRequest>) -> Result<Response<grpc::CallResponse>, Status> {
        call::answer(node(&request)?, request.into_inner()).await.map(Response::new)
    }

    async fn download(&self, request: Request<grpc::CallRequest>) -> Result<Response<Self::DownloadStream>, Status> {
        let opened = call::Dispatch::new(node(&request)?, request.into_inner()).download().await;
        Ok(Response::new(download::announced(opened).map(call::respond).boxed()))
    }

    async fn import(
        &self,
        request: Request<Streaming<grpc::CallRequest>>,
    ) -> Result<Response<grpc::CallResponse>, Status> {
        call::respond(upload::import(node(&request)?, request.into_inner()).await).map(Response::new)
    }

    async fn feed(&self, request: Request<Streaming<grpc::FeedRequest>>) -> Result<Response<Self::FeedStream>, Status> {
        Ok(Response::new(feed::open(node(&request)?, request.into_inner())))
    }
}
