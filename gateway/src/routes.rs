//! Every path that the gateway serves. axum panics at start-up if two of them overlap.

use std::sync::Arc;

use axum::{
    Router, middleware,
    routing::{MethodRouter, get, post},
};

use crate::{
    Gateway,
    admission::{self, oidc},
    assets, calls, mux, plugins, streams, team, transfers,
};

/// The routes under `/api` that carry neither an enveloped call nor the socket.
fn plain() -> Vec<(&'static str, MethodRouter<Arc<Gateway>>)> {
    vec![
        ("/api/session/uploadFileBinary", post(transfers::put_attachment)),
        ("/api/session.blob", get(transfers::blob)),
        ("/api/workspace.file", get(transfers::file).put(transfers::put_file)),
        ("/api/workspace.patch", get(transfers::patch)),
        ("/api/workspace.archive", get(transfers::archive)),
        ("/api/session.export", get(transfers::export)),
        ("/api/session.import", post(transfers::import)),
        ("/api/usage.csv", get(team::usage_csv)),
        ("/api/audit.csv", get(team::audit_csv)),
    ]
}

/// The name of every call, stream and plain route. The access test must cover each.
pub fn endpoints() -> Vec<&'static str> {
    let plain = plain().into_iter().map(|(path, _)| path);
    calls::table().names().chain(streams::table().names()).chain(plain).collect()
}

pub fn router(gateway: Arc<Gateway>) -> Router {
    let routes = Router::new()
        .route("/", get(admission::front_door))
        .route(&format!("/{}", oidc::START), get(oidc::start))
        .route(&format!("/{}", oidc::FINISH), get(oidc::finish))
        .route("/api/remote.mux", get(mux::upgrade))
        .route("/api/{namespace}/{method}", post(calls::serve))
        .route("/plugins/{name}", get(plugins::serve))
        .fallback(assets::serve);
    let routes = plain().into_iter().fold(routes, |routes, (path, route)| routes.route(path, route));
    // The fence wraps the router, because it takes the public prefix off a path before that is routed.
    Router::new()
        .fallback_service(routes.with_state(gateway.clone()))
        .layer(middleware::from_fn_with_state(gateway, admission::fence))
}

/// Handlers by name.
pub struct Named<H>(std::collections::HashMap<&'static str, H>);

impl<H> Default for Named<H> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<H> Named<H> {
    pub fn with(mut self, name: &'static str, handler: H) -> Self {
        assert!(self.0.insert(name, handler).is_none(), "{name} has two handlers");
        self
    }

    pub fn get(&self, name: &str) -> Result<(&'static str, &H), remuda_proto::Error> {
        self.0.get_key_value(name).map(|(name, handler)| (*name, handler)).ok_or_else(|| {
            let message = format!("there is no endpoint {:?}", remuda_proto::json::prefix(name, 100));
            remuda_proto::Error::new(remuda_proto::ErrorCode::UnknownEndpoint, message)
        })
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        self.0.into_keys()
    }
}

#[cfg(test)]
mod tests {
    use remuda_proto::catalog::{self, Call, Stream, Visitor};

    use super::*;

    #[test]
    #[should_panic(expected = "session/list has two handlers")]
    fn a_duplicate_method_fails_when_the_table_is_built() {
        Named::default().with("session/list", 1).with("session/list", 2);
    }

    #[test]
    fn every_endpoint_of_the_catalog_is_served() {
        struct Check;
        impl Visitor for Check {
            fn call<C: Call>(&mut self) {
                assert!(calls::table().get(C::NAME).is_ok(), "{}", C::NAME);
            }
            fn stream<S: Stream>(&mut self) {
                assert!(streams::table().get(S::NAME).is_ok(), "{}", S::NAME);
            }
        }
        catalog::visit(&mut Check);
    }
}
