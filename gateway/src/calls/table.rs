//! The method table.

use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use remuda_proto::{Error, SessionRef, calls::*, catalog::Call, json};

use super::{DEADLINE, Operator, SLOW_DEADLINE, account, credentials, listing, sessions, sharing, within};
use crate::{
    admission::Principal,
    dsh,
    routes::Named,
    team::{self, Admin},
};

type Answering = BoxFuture<'static, Result<Bytes, Error>>;
/// Takes the caller, the `rpcId` and `payload.args`.
type Handler = Box<dyn Fn(Principal, String, &[u8]) -> Result<Answering, Error> + Send + Sync>;
pub type Table = Named<Handler>;

pub fn table() -> Table {
    use SessionRole::{Approver, Prompter, Viewer};
    dsh::calls(Table::default())
        .here(account::me)
        .here(account::plugins)
        .here(account::set_git_credential)
        .here(account::remove_git_credential)
        .here(account::git_credentials)
        .here(account::allowed_hosts)
        .here(account::switch_tenant)
        .here(account::people)
        .here(credentials::list)
        .here(credentials::create_token)
        .here(credentials::create_link)
        .here(credentials::revoke)
        .here(credentials::sign_out)
        .here(sharing::share)
        .here(sharing::shares)
        .here(team::usage)
        .here(team::set_provider)
        .admin(Admin::members)
        .admin(Admin::invite)
        .admin(Admin::set_role)
        .admin(Admin::set_member_budget)
        .admin(Admin::remove_member)
        .admin(Admin::hand_over)
        .admin(Admin::policy)
        .admin(Admin::set_policy)
        .admin(Admin::set_allowed_hosts)
        .admin(Admin::providers)
        .admin(Admin::remove_provider)
        .admin(Admin::audit)
        .admin(Admin::delete_tenant)
        .here(team::set_default_model)
        .operator(Operator::nodes)
        .operator(Operator::drain)
        .operator(Operator::sessions)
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
        .at_host(Viewer, DEADLINE, |args: &Page| args.address.session())
        .at_host(Prompter, DEADLINE, |args: &UpdateQueue| &args.session_id)
        .at_host(Viewer, DEADLINE, |args: &QueueItem| &args.session_id)
        .at_host(Prompter, DEADLINE, |args: &Cancel| &args.session_id)
        .at_host(Prompter, DEADLINE, |args: &Resume| &args.session_id)
        .at_host(Prompter, DEADLINE, |args: &Rename| &args.session_id)
        .at_host(Prompter, DEADLINE, |args: &Emit| &args.session_id)
        .at_host(Approver, DEADLINE, |args: &Approve| &args.session_id)
        .at_host(Prompter, DEADLINE, |args: &Answer| &args.session_id)
        .at_host(Prompter, DEADLINE, |args: &SetPermission| &args.session_id)
        .at_host(Prompter, DEADLINE, |args: &SelectModel| &args.session_id)
        .at_host(Viewer, DEADLINE, |args: &GetAttachment| &args.session_id)
        .at_host(Prompter, DEADLINE, |args: &KillJob| &args.session_id)
        .at_host(Viewer, DEADLINE, |args: &ListCommands| &args.agent_id)
        .at_host(Prompter, DEADLINE, |args: &ExecuteCommand| &args.agent_id)
        .at_host(Viewer, SLOW_DEADLINE, |args: &ListFiles| &args.session_id)
        .at_host(Viewer, SLOW_DEADLINE, |args: &FindFiles| &args.session_id)
        .at_host(Viewer, SLOW_DEADLINE, |args: &ReadFile| &args.session_id)
        .at_host(Viewer, SLOW_DEADLINE, |args: &GetDiff| &args.session_id)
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

    /// A method for the tenant's admins.
    fn admin<C: Call, F>(self, handler: fn(Admin, C) -> F) -> Self
    where
        F: Future<Output = Result<C::Output, Error>> + Send + 'static,
    {
        self.raw(SLOW_DEADLINE, move |principal, id, args| async move {
            Ok(json::encode(&handler(principal.admin(principal.actor(&id, &args))?, args).await?))
        })
    }

    fn operator<C: Call, F>(self, handler: fn(Operator, C) -> F) -> Self
    where
        F: Future<Output = Result<C::Output, Error>> + Send + 'static,
    {
        self.raw(DEADLINE, move |principal, _, args| async move {
            Ok(json::encode(&handler(principal.operator()?, args).await?))
        })
    }

    /// A method that the session's host node answers. That asks for a higher role where the session's state calls for one.
    fn at_host<C: Call>(self, role: SessionRole, deadline: Duration, session: fn(&C) -> &SessionRef) -> Self {
        self.raw(deadline, move |principal, id, args| async move {
            principal.reach(session(&args), role).await?.call(&id, &args).await
        })
    }
}
