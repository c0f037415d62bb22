//! Brings a call to the code that answers it.

use std::sync::Arc;

use bytes::Bytes;
use remuda_proto::{
    CallKey, Error, ErrorCode, Target,
    calls::*,
    catalog::Endpoint,
    grpc::{self, call_response},
    json,
    message::Author,
};
use tonic::Status;
use tracing::Instrument;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use crate::{
    history,
    node::Node,
    session::{Caller, Session},
};

/// An error of the method is an answer. `unavailable` is a gRPC status, on which the gateway looks for the owner again.
pub async fn answer(node: &Arc<Node>, request: grpc::CallRequest) -> Result<grpc::CallResponse, Status> {
    let span = tracing::info_span!("host call", method = request.method);
    let _ = span
        .set_parent(opentelemetry::global::get_text_map_propagator(|propagator| propagator.extract(&request.trace)));
    let caller = request.caller.unwrap_or_default();
    let author = Author { id: grpc::uuid(caller.user).to_string(), name: caller.name, email: caller.email };
    let call = Dispatch {
        node,
        target: request.target.unwrap_or_default().into(),
        caller: Caller { author },
        key: CallKey(grpc::uuid(request.key)),
        json: request.json,
    };
    let result = match call.route(&request.method).instrument(span).await {
        Ok(value) => call_response::Result::ValueJson(value),
        Err(error) if error.code == ErrorCode::Unavailable => return Err(Status::unavailable("not served here now")),
        Err(error) => call_response::Result::ErrorJson(json::encode(&error)),
    };
    Ok(grpc::CallResponse { result: Some(result) })
}

struct Dispatch<'a> {
    node: &'a Arc<Node>,
    target: Target,
    caller: Caller,
    key: CallKey,
    json: Bytes,
}

impl Dispatch<'_> {
    async fn route(self, method: &str) -> Result<Bytes, Error> {
        match method {
            Create::NAME => self.change(Session::create).await,
            Prompt::NAME => self.change(Session::prompt).await,
            UpdateQueue::NAME => self.change(Session::update_queue).await,
            Cancel::NAME => self.change(Session::cancel).await,
            Resume::NAME => self.change(Session::resume).await,
            Rename::NAME => self.change(Session::rename).await,
            QueueItem::NAME => self.read(Session::queue_item).await,
            Page::NAME => Ok(history::page(&self.node.store, self.target.session, &self.args()?).await?),
            _ => Err(Error::new(ErrorCode::UnknownEndpoint, format!("this host node has no method {method}"))),
        }
    }

    fn args<C: Endpoint>(&self) -> Result<C, Error> {
        json::decode(C::ARGS_KEY, &self.json)
    }

    async fn change<C: Endpoint>(
        self,
        handler: fn(&mut Session, Caller, C) -> Result<C::Output, Error>,
    ) -> Result<Bytes, Error> {
        let (args, caller) = (self.args()?, self.caller);
        let session = self.node.sessions.open(self.node, self.target);
        session.change(self.key, move |session| handler(session, caller, args).map(|value| json::encode(&value))).await
    }

    async fn read<C: Endpoint>(self, handler: fn(&Session, C) -> Result<C::Output, Error>) -> Result<Bytes, Error> {
        let args = self.args()?;
        let session = self.node.sessions.open(self.node, self.target);
        Ok(json::encode(&session.read(move |session| handler(session, args)).await??))
    }
}
