//! The method table.

use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use remuda_proto::{Error, SessionRef, calls::*, catalog::Call, json};

use super::{DEADLINE, SLOW_DEADLINE, account, listing, sessions, within};
use crate::{admission::Principal, routes::Named};

type Answering = BoxFuture<'static, Result<Bytes, Error>>;
/// Takes the caller, the `rpcId` and `payload.args`.
type Handler = Box<dyn Fn(Principal, String, &[u8]) -> Result<Answering, Error> + Send + Sync>;
pub type Table = Named<Handler>;

pub fn table() -> Table {
    Table::default()
        .here(account::me)
        .here(account::plugins)
        .here(account::set_git_credential)
        .here(account::remove_git_credential)
        .here(account::git_credentials)
        .here(account::allowed_hosts)
        .here(account::set_allowed_hosts)
        .here(listing::list)
        .here(listing::search)
        .here(listing::pin)
        .here(listing::archive)
        .here(sessions::prompt_subagent)
        .raw(DEADLINE, sessions::create)
        .raw(DEADLINE, sessions::prompt)
        .raw(SLOW_DEADLINE, sessions::fork)
        .raw(SLOW_DEADLINE, sessions::delete)
        .raw(DEADLINE, |principal, _, args: GetModelCatalog| async move { principal.call_any(None, &args).await })
        .at_host(DEADLINE, |args: &Page| args.address.session())
        .at_host(DEADLINE, |args: &UpdateQueue| &args.session_id)
        .at_host(DEADLINE, |args: &QueueItem| &args.session_id)
        .at_host(DEADLINE, |args: &Cancel| &args.session_id)
        .at_host(DEADLINE, |args: &Resume| &args.session_id)
        .at_host(DEADLINE, |args: &Rename| &args.session_id)
        .at_host(DEADLINE, |args: &Emit| &args.session_id)
        .at_host(DEADLINE, |args: &Approve| &args.session_id)
        .at_host(DEADLINE, |args: &Answer| &args.session_id)
        .at_host(DEADLINE, |args: &SetPermission| &args.session_id)
        .at_host(DEADLINE, |args: &SelectModel| &args.session_id)
        .at_host(DEADLINE, |args: &GetAttachment| &args.session_id)
        .at_host(DEADLINE, |args: &KillJob| &args.session_id)
        .at_host(DEADLINE, |args: &ListCommands| &args.agent_id)
        .at_host(DEADLINE, |args: &ExecuteCommand| &args.agent_id)
        .at_host(SLOW_DEADLINE, |args: &ListFiles| &args.session_id)
        .at_host(SLOW_DEADLINE, |args: &FindFiles| &args.session_id)
        .at_host(SLOW_DEADLINE, |args: &ReadFile| &args.session_id)
        .at_host(SLOW_DEADLINE, |args: &GetDiff| &args.session_id)
}

impl Table {
    /// A method whose result is JSON already.
    fn raw<C: Call, F>(
        self,
        deadline: Duration,
        handler: impl Fn(Principal, String, C) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Bytes, Error>> + Send + 'static,
    {
        self.with(
            C::NAME,
            Box::new(move |principal, id, args| {
                Ok(Box::pin(within(deadline, handler(principal, id, C::from_args(args)?))))
            }),
        )
    }

    /// A method that the gateway answers.
    fn here<C: Call, F>(self, handler: fn(Principal, String, C) -> F) -> Self
    where
        F: Future<Output = Result<C::Output, Error>> + Send + 'static,
    {
        self.raw(
            DEADLINE,
            move |principal, id, args| async move { Ok(json::encode(&handler(principal, id, args).await?)) },
        )
    }

    /// A method that the session's host node answers.
    fn at_host<C: Call>(self, deadline: Duration, session: fn(&C) -> &SessionRef) -> Self {
        self.raw(deadline, move |principal, id, args| async move {
            principal.reach(session(&args)).await?.call(&id, &args).await
        })
    }
}
