//! Every call and stream of the public protocol, by name.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use ts_rs::TS;

use crate::{Error, calls::*, frames::*, json};

/// A type that travels as JSON and is described to other languages.
pub trait Wire: Serialize + DeserializeOwned + TS + JsonSchema + Send + Sync + 'static {}
impl<T: Serialize + DeserializeOwned + TS + JsonSchema + Send + Sync + 'static> Wire for T {}

/// The arguments of a call or a stream.
pub trait Endpoint: Wire {
    const NAME: &'static str;
    /// The key in `payload.args` under which the arguments sit, or empty if they are `payload.args` itself.
    const ARGS_KEY: &'static str;
    /// A call's result, or a stream's item.
    type Output: Wire;

    /// Reads the arguments out of `payload.args`.
    fn from_args(args: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Args<'a> {
            #[serde(borrow, alias = "_request")]
            request: Option<&'a RawValue>,
        }
        if Self::ARGS_KEY.is_empty() {
            return json::decode("payload.args", args);
        }
        let request = json::decode::<Args>("payload.args", args)?.request;
        json::decode(Self::ARGS_KEY, request.map_or("{}", RawValue::get).as_bytes())
    }
}

pub trait Call: Endpoint {}
pub trait Stream: Endpoint {}

pub trait Visitor {
    fn call<C: Call>(&mut self);
    fn stream<S: Stream>(&mut self);
}

macro_rules! catalog {
    ($($visit:ident $kind:ident { $($name:literal $(in $key:literal)?: $args:ty => $output:ty,)* })*) => {
        $($(
            impl Endpoint for $args {
                const NAME: &'static str = $name;
                const ARGS_KEY: &'static str = [$($key,)? "request"][0];
                type Output = $output;
            }
            impl $kind for $args {}
        )*)*

        pub fn visit(visitor: &mut impl Visitor) {
            $($(visitor.$visit::<$args>();)*)*
        }
    };
}

catalog! {
    call Call {
        "user/me": WhoAmI => Me,
        "session/create": Create => Created,
        "session/list" in "_request": List => Listed,
        "session/page": Page => Records,
        "session/prompt": Prompt => Accepted,
        "session/updateQueue": UpdateQueue => Accepted,
        "session/queueItem": QueueItem => WholeItem,
        "session/cancel": Cancel => Accepted,
        "session/resume": Resume => Accepted,
        "session/rename": Rename => Renamed,
        "session/emit": Emit => Emitted,
        "plugins/list": ListPlugins => Plugins,
        "session/search": Search => Found,
        "session/pin": Pin => Accepted,
        "session/archive": Archive => Accepted,
        "session/delete": Delete => Accepted,
        "session/fork": Fork => Created,
        "session/approve": Approve => Accepted,
        "session/answer": Answer => Accepted,
        "session/setPermission": SetPermission => Accepted,
        "session/modelCatalog": GetModelCatalog => ModelCatalog,
        "session/selectModel": SelectModel => Selected,
        "session/attachment": GetAttachment => AttachmentData,
        "subagents/prompt": PromptSubagent => Delivered,
        "commands/list" in "": ListCommands => Vec<CommandInfo>,
        "commands/execute" in "": ExecuteCommand => CommandStarted,
        "job/kill": KillJob => Accepted,
        "workspace/list": ListFiles => Directory,
        "workspace/find": FindFiles => Paths,
        "workspace/read": ReadFile => FileText,
        "workspace/diff": GetDiff => TurnDiff,
        "gitCredentials/set": SetGitCredential => Accepted,
        "gitCredentials/remove": RemoveGitCredential => Accepted,
        "gitCredentials/list": ListGitCredentials => GitCredentials,
        "tenant/allowedHosts": GetAllowedHosts => AllowedHosts,
        "tenant/setAllowedHosts": AllowedHosts => AllowedHosts,
        "session/share": Share => Accepted,
        "session/shares": ListShares => Shares,
        "user/switchTenant": SwitchTenant => Accepted,
        "user/signOut": SignOut => Accepted,
        "credentials/list": ListCredentials => Credentials,
        "credentials/createToken": CreateToken => NewToken,
        "credentials/createLink": CreateLink => NewLink,
        "credentials/revoke": RevokeCredential => Accepted,
        "tenant/people": FindPeople => People,
        "tenant/members": ListMembers => Members,
        "tenant/invite": Invite => Invited,
        "tenant/setRole": SetRole => Accepted,
        "tenant/setMemberBudget": SetMemberBudget => Accepted,
        "tenant/removeMember": RemoveMember => Accepted,
        "tenant/handOver": HandOver => Accepted,
        "tenant/policy": GetPolicy => Policy,
        "tenant/setPolicy": Policy => Accepted,
        "tenant/providers": ListProviders => Providers,
        "tenant/setProvider": SetProvider => Accepted,
        "tenant/removeProvider": RemoveProvider => Accepted,
        "tenant/setDefaultModel": SetDefaultModel => Accepted,
        "tenant/usage": GetUsage => UsageReport,
        "tenant/audit": GetAudit => AuditPage,
        "tenant/delete": DeleteTenant => Accepted,
        "operator/nodes": ListNodes => Nodes,
        "operator/drain": DrainNode => Accepted,
        "operator/sessions": ListPlacements => Placements,
    }
    stream Stream {
        "session/follow": Follow => FollowItem,
        "session/state": WatchState => StateItem,
        "session/index": WatchIndex => IndexItem,
        "job/follow": FollowJob => JobItem,
    }
}
