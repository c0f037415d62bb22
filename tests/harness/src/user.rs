//! A person who calls the API. Arguments and results are plain JSON, so that tests pin the wire and not our types.

use std::net::SocketAddr;

use remuda_client::{Client, Error, Items};
use serde_json::{Value, json};

use crate::{Tab, Values, soon};

/// A prompt that makes the scripted model play these steps.
pub fn script(steps: Value) -> String {
    format!("{}{steps}", remuda_scripted_model::script::PREFIX)
}

#[derive(Clone)]
pub struct User {
    pub client: Client,
    pub address: SocketAddr,
    pub token: String,
}

/// A session, as one person reaches it.
#[derive(Clone)]
pub struct Session {
    pub user: User,
    pub id: String,
}

impl User {
    pub fn new(address: SocketAddr, token: String) -> Self {
        Self { client: Client::new(format!("http://{address}").parse().unwrap(), &token).unwrap(), address, token }
    }

    /// The same person at another gateway.
    pub fn via(&self, address: SocketAddr) -> Self {
        Self::new(address, self.token.clone())
    }

    /// The result, or the error as JSON.
    pub async fn try_call(&self, method: &str, args: Value) -> Result<Value, Value> {
        let key = if method == "session/list" { "_request" } else { "request" };
        soon(method, self.client.call_named(method, key, &args)).await.map_err(remote)
    }

    pub async fn call(&self, method: &str, args: Value) -> Value {
        self.try_call(method, args).await.unwrap_or_else(|error| panic!("{method} failed: {error}"))
    }

    /// One try, with this `rpcId`.
    pub async fn call_as(&self, rpc_id: &str, method: &str, args: Value) -> Result<Value, Value> {
        soon(method, self.client.call_once(rpc_id, method, "request", &args)).await.map_err(remote)
    }

    pub async fn create(&self, args: Value) -> Session {
        self.session(self.call("session/create", args).await["sessionId"].as_str().unwrap())
    }

    pub fn session(&self, id: &str) -> Session {
        Session { user: self.clone(), id: id.to_owned() }
    }

    /// A stream on a socket of its own.
    pub async fn open(&self, endpoint: &str, args: Value) -> Items<Value> {
        self.client.socket().await.unwrap().open_named(endpoint, &args)
    }
}

pub fn remote(error: Error) -> Value {
    match error {
        Error::Remote(error) => serde_json::to_value(error).unwrap(),
        other => json!({"code": "transport", "message": other.to_string()}),
    }
}

impl Session {
    pub fn via(&self, address: SocketAddr) -> Self {
        self.user.via(address).session(&self.id)
    }

    pub fn address(&self) -> Value {
        json!({"kind": "session", "sessionId": self.id})
    }

    pub async fn try_call(&self, method: &str, mut args: Value) -> Result<Value, Value> {
        args["sessionId"] = self.id.as_str().into();
        self.user.try_call(method, args).await
    }

    pub async fn call(&self, method: &str, args: Value) -> Value {
        self.try_call(method, args).await.unwrap_or_else(|error| panic!("{method} failed: {error}"))
    }

    pub fn prompt_args(&self, mode: &str, text: &str) -> Value {
        let content = json!([{"type": "text", "text": text}]);
        json!({"sessionId": self.id, "requestId": uuid::Uuid::new_v4().to_string(), "mode": mode, "content": content})
    }

    pub async fn prompt(&self, text: &str) {
        assert_eq!(self.call("session/prompt", self.prompt_args("queue", text)).await, json!({"accepted": true}));
    }

    pub async fn steer(&self, text: &str) {
        self.call("session/prompt", self.prompt_args("steer", text)).await;
    }

    pub async fn play(&self, steps: Value) {
        self.prompt(&script(steps)).await;
    }

    pub async fn page(&self, mut args: Value) -> Value {
        args["address"] = self.address();
        self.user.call("session/page", args).await
    }

    pub async fn follow(&self) -> Tab {
        self.follow_with(json!({"maxMessages": 500})).await
    }

    pub async fn follow_with(&self, mut args: Value) -> Tab {
        (args["address"], args["assistantStream"]) = (self.address(), true.into());
        Tab::open(self.user.open("session/follow", args).await).await.unwrap()
    }

    pub async fn state(&self) -> Values {
        Values::open(self.user.open("session/state", json!({"sessionId": self.id})).await).await
    }
}
