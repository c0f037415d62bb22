//! The method table.

use bytes::Bytes;
use futures_util::future::BoxFuture;
use remuda_proto::{Error, SessionRef, calls::*, catalog::Call, json};

use super::sessions;
use crate::{admission::Principal, routes::Named};

type Answer = BoxFuture<'static, Result<Bytes, Error>>;
/// Takes the caller, the `rpcId` and `payload.args`.
type Handler = Box<dyn Fn(Principal, String, &[u8]) -> Result<Answer, Error> + Send + Sync>;
pub type Table = Named<Handler>;

pub fn table() -> Table {
    Table::default()
        .here(|principal, _, _: WhoAmI| async move { Ok(me(&principal)) })
        .here(|principal, _, args| sessions::list(principal, args))
        .raw(sessions::create)
        .raw(sessions::prompt)
        .at_host(|args: &Page| args.address.session())
        .at_host(|args: &UpdateQueue| &args.session_id)
        .at_host(|args: &QueueItem| &args.session_id)
        .at_host(|args: &Cancel| &args.session_id)
        .at_host(|args: &Resume| &args.session_id)
        .at_host(|args: &Rename| &args.session_id)
}

fn me(Principal { gateway, identity }: &Principal) -> Me {
    Me { user: identity.author.clone(), tenant: identity.tenant_name.clone(), role: identity.role, demo: gateway.demo }
}

impl Table {
    /// A method whose result is JSON already.
    fn raw<C: Call, F>(self, handler: impl Fn(Principal, String, C) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Bytes, Error>> + Send + 'static,
    {
        self.with(
            C::NAME,
            Box::new(move |principal, id, args| Ok(Box::pin(handler(principal, id, C::from_args(args)?)))),
        )
    }

    /// A method that the gateway answers.
    fn here<C: Call, F>(self, handler: fn(Principal, String, C) -> F) -> Self
    where
        F: Future<Output = Result<C::Output, Error>> + Send + 'static,
    {
        self.raw(move |principal, id, args| async move { Ok(json::encode(&handler(principal, id, args).await?)) })
    }

    /// A method that the session's host node answers.
    fn at_host<C: Call>(self, session: fn(&C) -> &SessionRef) -> Self {
        self.raw(
            move |principal, id, args| async move { principal.reach(session(&args)).await?.call(&id, &args).await },
        )
    }
}
