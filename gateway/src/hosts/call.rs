//! Sends a call to the session's owner, and again to the next owner if need be.

use bytes::Bytes;
use remuda_proto::{
    CallKey, Error,
    catalog::Call,
    grpc::{self, call_response},
    json,
};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use crate::access::Access;

impl Access {
    /// Tries until it gets an answer, so the caller sets the deadline. Repeats carry the same key and do no harm.
    pub async fn call<C: Call>(&self, id: &str, args: &C) -> Result<Bytes, Error> {
        let identity = &self.principal().identity;
        let mut request = grpc::CallRequest {
            target: Some(self.target().into()),
            caller: Some(grpc::Caller {
                tenant: Some(identity.member.tenant.0.into()),
                user: Some(identity.member.user.0.into()),
                name: identity.author.name.clone(),
                email: identity.author.email.clone(),
            }),
            method: C::NAME.to_owned(),
            key: Some(CallKey::new(identity.member.user, C::NAME, id).0.into()),
            json: json::encode(args),
            trace: Default::default(),
        };
        let context = tracing::Span::current().context();
        opentelemetry::global::get_text_map_propagator(|propagator| {
            propagator.inject_context(&context, &mut request.trace)
        });
        self.send(request).await
    }

    async fn send(&self, request: grpc::CallRequest) -> Result<Bytes, Error> {
        let (gateway, mut located) = (&self.principal().gateway, self.located());
        for tries in 0.. {
            if let Some(host) = gateway.hosts.serving(located) {
                match host.gone.run_until_cancelled(host.client.clone().call(request.clone())).await {
                    Some(Ok(response)) => return answer(response.into_inner()),
                    Some(Err(status)) if status.code() == tonic::Code::Unauthenticated => {
                        tracing::error!(reason = status.message(), "a host node refuses this gateway");
                        break;
                    }
                    _ => {}
                }
            }
            gateway.hosts.pause(tries).await;
            let session = located.target.session;
            located = gateway.store.locate(session).await?.ok_or_else(|| Error::not_found(&session.into()))?;
        }
        Err(Error::unavailable())
    }
}

fn answer(response: grpc::CallResponse) -> Result<Bytes, Error> {
    match response.result {
        Some(call_response::Result::ValueJson(value)) => Ok(value),
        Some(call_response::Result::ErrorJson(error)) => {
            Err(serde_json::from_slice(&error).unwrap_or_else(|_| Error::internal()))
        }
        None => Err(Error::internal()),
    }
}
