//! A person who calls the API. Arguments and results are plain JSON, so that tests pin the wire and not our types.

use std::net::SocketAddr;

use remuda_client::{Client, Error, Items};
use serde_json::{Value, json};

use crate::{Tab, Values, lag, soon};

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
        let key = match method {
            "session/list" => "_request",
            "commands/list" | "commands/execute" | "$events/result" => "",
            _ => "request",
        };
        lag().await;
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
        lag().await;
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

    /// Uploads `a.bin`, and sends it with the prompt. Returns its blob's id.
    pub async fn prompt_with_file(&self, text: &str, bytes: &[u8]) -> String {
        let name = [("name", "a.bin")];
        let receipt = self.transfer(reqwest::Method::POST, "session/uploadFileBinary", &name, bytes.to_vec()).await;
        let receipt: Value = serde_json::from_slice(&receipt.unwrap()).unwrap();
        let (mut prompt, file) =
            (self.prompt_args("queue", text), json!({"type": "file", "receiptId": receipt["value"]["receiptId"]}));
        prompt["content"].as_array_mut().unwrap().push(file);
        self.call("session/prompt", prompt).await;
        receipt["value"]["file"]["attachmentId"].as_str().unwrap().to_owned()
    }

    /// Has the model make these calls in one reply, and returns each one's `tool/result` in the order of the calls.
    pub async fn tools(&self, calls: &[Value]) -> Vec<Value> {
        let mut tab = self.follow_with(json!({"afterSeq": self.last_seq().await})).await;
        self.play(json!([calls])).await;
        assert_eq!(tab.nth(1, "turn/end").await["reason"], json!({"kind": "completed"}));
        tab.results()
    }

    /// The text of one call's result.
    pub async fn tool(&self, name: &str, args: Value) -> String {
        crate::text(&self.tools(&[json!({"call": name, "args": args})]).await[0])
    }

    pub async fn bash(&self, command: &str) -> String {
        self.tool("bash", json!({"command": command})).await
    }

    pub async fn last_seq(&self) -> Value {
        self.page(json!({"maxMessages": 1})).await["records"].as_array().unwrap().last().unwrap()["event"]["seq"]
            .clone()
    }

    /// A plain route. The error is the one in the body.
    pub async fn transfer(
        &self,
        method: reqwest::Method,
        route: &str,
        query: &[(&str, &str)],
        body: Vec<u8>,
    ) -> Result<Vec<u8>, Value> {
        let query = url::form_urlencoded::Serializer::new(String::new())
            .append_pair("sessionId", &self.id)
            .extend_pairs(query)
            .finish();
        let response =
            soon(route, self.user.client.request(method, &format!("{route}?{query}")).body(body).send()).await.unwrap();
        let (status, body) = (response.status(), response.bytes().await.unwrap());
        if status.is_success() {
            Ok(body.into())
        } else {
            Err(serde_json::from_slice::<Value>(&body).unwrap()["error"].take())
        }
    }

    pub async fn download(&self, route: &str, query: &[(&str, &str)]) -> Vec<u8> {
        self.transfer(reqwest::Method::GET, route, query, Vec::new()).await.unwrap()
    }

    pub async fn get(&self, path: &str) -> Vec<u8> {
        self.download("workspace.file", &[("path", path)]).await
    }

    pub async fn put(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.transfer(reqwest::Method::PUT, "workspace.file", &[("path", path)], bytes.into()).await.unwrap();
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
