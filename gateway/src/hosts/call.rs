//! Sends a call to the session's owner, and again to the next owner if need be.

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryFutureExt, TryStreamExt, stream::BoxStream};
use remuda_proto::{
    Error, SessionId, Target,
    calls::{
        SessionRole,
        internal::{Download, Import},
    },
    catalog::Call,
    grpc::{self, call_response},
    json,
};
use remuda_store::ownership::Located;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use crate::{
    access::Access,
    admission::Principal,
    calls::{DEADLINE, within},
};

/// Each method tries until it gets an answer, so the caller sets the deadline. Repeats carry the same key and do no harm.
impl Access {
    pub async fn call<C: Call>(&self, id: &str, args: &C) -> Result<Bytes, Error> {
        self.upload(id, args, Bytes::new()).await
    }

    /// For a call whose result the gateway itself needs.
    pub async fn ask<C: Call>(&self, args: &C) -> Result<C::Output, Error> {
        serde_json::from_slice(&self.call("", args).await?).map_err(|_| Error::internal())
    }

    pub async fn upload<C: Call>(&self, id: &str, args: &C, body: Bytes) -> Result<Bytes, Error> {
        let request =
            grpc::CallRequest { body, ..self.principal().request(self.target(), Some(self.role()), id, args) };
        self.principal().send(self.located(), true, request).await
    }

    /// Only the start is tried again. If the owner dies later, the stream ends with an error.
    pub async fn download(&self, what: &Download) -> Result<impl Stream<Item = Result<Bytes, Error>> + use<>, Error> {
        let request = self.principal().request(self.target(), Some(self.role()), "", what);
        let open = |mut client: grpc::Client| {
            let request = request.clone();
            async move {
                let mut pieces = client.download(request).await?.into_inner();
                Ok((pieces.message().await?.unwrap_or_default(), pieces))
            }
        };
        let (first, rest) = self.principal().at_host(self.located(), true, open).await?;
        answer(first).map(|_| rest.map(|piece| piece.map_or_else(|_| Err(Error::unavailable()), answer)))
    }
}

impl Principal {
    /// A call that any host node can answer. `near` says which to try first.
    pub async fn call_any<C: Call>(&self, near: Option<Located>, args: &C) -> Result<Bytes, Error> {
        let located = near.unwrap_or_else(nowhere);
        self.send(located, false, self.request(located.target, None, "", args)).await
    }

    /// The body passes through and is not kept, so if its host node dies the caller has to send it again.
    pub async fn import(&self, mut body: BoxStream<'static, Result<Bytes, Error>>) -> Result<Bytes, Error> {
        let located = nowhere();
        let reach =
            |mut client: grpc::Client| async move { client.identify(grpc::IdentifyRequest {}).await.map(|_| client) };
        let mut client = within(DEADLINE, self.at_host(located, false, reach)).await?;
        let (call, (sender, messages)) = (self.request(located.target, None, "", &Import {}), mpsc::channel(4));
        let send = async {
            // If the host stops listening, its answer says why.
            let mut sent = sender.send(call.clone()).await;
            while sent.is_ok()
                && let Some(body) = body.try_next().await?
            {
                sent = sender.send(grpc::CallRequest { body, ..Default::default() }).await;
            }
            let _ = sender.send(call).await;
            Ok(())
        };
        let answered = client.import(ReceiverStream::new(messages)).map_err(|_| Error::unavailable());
        answer(tokio::try_join!(send, answered)?.1.into_inner())
    }

    fn request<C: Call>(&self, target: Target, role: Option<SessionRole>, id: &str, args: &C) -> grpc::CallRequest {
        let (member, author) = (self.identity.member, &self.identity.author);
        let mut request = grpc::CallRequest {
            target: Some(target.into()),
            caller: Some(grpc::Caller {
                tenant: Some(member.tenant.0.into()),
                user: Some(member.user.0.into()),
                name: author.name.clone(),
                email: author.email.clone(),
                role: role.map_or(0, |role| role as i32),
                exhausted: self.identity.exhausted.clone().unwrap_or_default(),
            }),
            method: C::NAME.to_owned(),
            key: Some(self.key::<C>(id).0.into()),
            json: json::encode(args),
            ..Default::default()
        };
        let context = tracing::Span::current().context();
        opentelemetry::global::get_text_map_propagator(|propagator| {
            propagator.inject_context(&context, &mut request.trace)
        });
        request
    }

    async fn send(&self, located: Located, needs_owner: bool, request: grpc::CallRequest) -> Result<Bytes, Error> {
        let call = |mut client: grpc::Client| {
            let request = request.clone();
            async move { client.call(request).await }
        };
        answer(self.at_host(located, needs_owner, call).await?.into_inner())
    }

    async fn at_host<T, F>(
        &self,
        mut located: Located,
        needs_owner: bool,
        attempt: impl Fn(grpc::Client) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Status>>,
    {
        let (gateway, session) = (&self.gateway, located.target.session);
        for tries in 0.. {
            if let Some(host) = gateway.hosts.serving(located) {
                match host.gone.run_until_cancelled(attempt(host.client.clone())).await {
                    Some(Ok(value)) => return Ok(value),
                    Some(Err(status)) if status.code() == tonic::Code::Unauthenticated => {
                        tracing::error!(reason = status.message(), "a host node refuses this gateway");
                        break;
                    }
                    Some(Err(status)) if status.code() == tonic::Code::OutOfRange => {
                        tracing::error!(reason = status.message(), "a message between nodes is too large");
                        return Err(Error::internal());
                    }
                    Some(Err(status)) => tracing::debug!(code = ?status.code(), %session, "a call is tried again"),
                    None => {}
                }
            }
            gateway.hosts.pause(tries).await;
            located = match needs_owner {
                true => gateway.store.locate(session).await?.ok_or_else(|| Error::not_found(&session.into()))?,
                false => Located { owner: None, ..located },
            };
        }
        Err(Error::unavailable())
    }
}

/// A place that leads to any node.
fn nowhere() -> Located {
    let session = SessionId::fresh();
    Located { target: Target { session, root: session }, owner: None }
}

fn answer(response: grpc::CallResponse) -> Result<Bytes, Error> {
    match response.result {
        Some(call_response::Result::Value(value)) => Ok(value),
        Some(call_response::Result::ErrorJson(error)) => {
            Err(serde_json::from_slice(&error).unwrap_or_else(|_| Error::internal()))
        }
        None => Err(Error::internal()),
    }
}
