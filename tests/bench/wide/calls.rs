//! Calls, streams and terminal commands.

use serde_json::{Value, json};

use super::World;
use crate::{logs, tab::Tab};

fn with(session: &remuda_harness::Session, mut args: Value) -> Value {
    args["sessionId"] = session.id.as_str().into();
    args
}

impl World {
    /// The calls that can be made again and again with the same arguments.
    async fn repeatable(&self) -> Vec<(&'static str, Value)> {
        let (long, work) = (|args| with(&self.long, args), |args| with(&self.work, args));
        let colleague = self.admin.call("tenant/people", json!({"query": "user1"})).await["items"][0]["id"].take();
        let (model, git) =
            (self.admin.call("session/modelCatalog", json!({})).await["default"].take(), "https://git.example");
        let bare = "user/me session/create session/list plugins/list session/modelCatalog gitCredentials/list \
            tenant/allowedHosts credentials/list tenant/people tenant/members tenant/policy \
            tenant/setPolicy tenant/providers tenant/usage tenant/audit operator/nodes operator/sessions";
        let given = [
            ("session/page", json!({"address": self.long.address(), "maxMessages": 50 * self.scale, "views": true})),
            ("session/search", json!({"query": "w1x"})),
            ("session/rename", long(json!({"title": "A new name"}))),
            ("session/emit", long(json!({"type": "x-note", "data": {"text": "x".repeat(2000 * self.scale)}}))),
            ("session/pin", long(json!({"pinned": true}))),
            ("session/archive", long(json!({"archived": false}))),
            ("session/cancel", long(json!({}))),
            ("session/resume", long(json!({}))),
            ("session/fork", long(json!({}))),
            ("session/setPermission", long(json!({"permission": "workspace-write"}))),
            ("session/selectModel", long(model)),
            ("session/share", long(json!({"subject": {"kind": "tenant"}, "role": "viewer"}))),
            ("session/shares", long(json!({}))),
            ("commands/list", json!({"agentId": self.work.id})),
            ("workspace/list", work(json!({}))),
            ("workspace/find", work(json!({"query": "d7fab"}))),
            ("workspace/read", work(json!({"path": "long.txt"}))),
            ("workspace/diff", work(json!({"turn": 2}))),
            ("gitCredentials/set", json!({"url": git, "token": "a token"})),
            ("gitCredentials/remove", json!({"url": git})),
            ("credentials/createToken", json!({"name": "A token"})),
            (
                "tenant/setAllowedHosts",
                json!({"hosts": Vec::from_iter((0..20 * self.scale).map(|n| format!("h{n}.example")))}),
            ),
            ("tenant/setRole", json!({"userId": colleague, "role": "member"})),
            ("tenant/setMemberBudget", json!({"userId": colleague, "monthlyTokens": 1000})),
        ];
        bare.split_whitespace().map(|method| (method, json!({}))).chain(given).collect()
    }

    pub(super) async fn calls(&mut self) {
        for (method, args) in self.repeatable().await {
            self.time(method, async |world| world.admin.call(method, args.clone()).await).await;
        }
        let fork = async |world: &Self, _| world.long.call("session/fork", json!({})).await;
        self.time_with("session/delete", fork, async |world, fork| world.admin.call("session/delete", fork).await)
            .await;
        let invite = async |world: &Self, trial| {
            world.admin.call("tenant/invite", json!({"email": format!("new{trial}@acme.example")})).await["userId"]
                .take()
        };
        let remove = async |world: &Self, id| world.admin.call("tenant/removeMember", json!({"userId": id})).await;
        self.time_with("tenant/removeMember", invite, remove).await;
        let text = logs::prose(&mut fastrand::Rng::with_seed(7), 2000 * self.scale);
        let fresh = async |world: &Self, _| world.admin.create(json!({})).await;
        self.time_with("session/prompt, of 2,000 words", fresh, async |_, session| session.prompt(&text).await).await;

        let watch = async |world: &Self, _| Tab::open(&world.long).await;
        let turn = async |world: &Self, mut tab: Tab| {
            world.long.play(json!([[{"say": "Yes."}]])).await;
            tab.until("turn/end").await;
        };
        self.time_with("a whole turn, in the long session", watch, turn).await;
    }

    pub(super) async fn streams(&mut self) {
        let state = ("session/state", json!({"request": {"sessionId": self.long.id}}));
        for stream in [Tab::follow(&self.long), state, ("session/index", json!({"request": {}}))] {
            let open = async |_: &Self, mut tab: Tab| tab.open_streams(std::slice::from_ref(&stream)).await;
            self.time_with(stream.0, async |world, _| Tab::bare(&world.admin).await, open).await;
        }
    }

    pub(super) async fn commands(&mut self) {
        let id = self.long.id.clone();
        for (what, arguments) in [
            ("remuda --version", &["--version"][..]),
            ("remuda sessions", &["sessions"]),
            ("remuda ask", &["ask", r#"script:[[{"say":"Yes."}]]"#]),
            ("remuda export", &["export", &id, "--output", "-", "--markdown"]),
        ] {
            self.time(what, async |world| logs::terminal(&world.cluster, &world.admin, arguments).await).await;
        }
    }
}
