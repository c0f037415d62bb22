//! A running dsh on this machine, given by its sign-in link.

use std::{env, net::SocketAddr, time::Duration};

use remuda_client::Client;
use remuda_harness::{Session, User};
use remuda_scripted_model::{Keep, ScriptedModel};
use reqwest::header::{COOKIE, HeaderMap, ORIGIN, SET_COOKIE};
use serde_json::json;
use url::Url;

use crate::tab::Tab;

pub struct Dsh {
    pub user: User,
    pub pid: u32,
    pub home: String,
    headers: [(&'static str, String); 2],
    _model: ScriptedModel,
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run ./bench, or set NO_PEERS"))
}

fn listener(address: SocketAddr) -> u32 {
    let filter = format!("sport = :{}", address.port());
    let listed = String::from_utf8(std::process::Command::new("ss").args(["-Hltnp", &filter]).output().unwrap().stdout);
    let pid = listed.unwrap().split("pid=").nth(1).and_then(|rest| rest.split(',').next()?.parse().ok());
    pid.expect("dsh must run on this machine and as this user, so that its CPU time can be read")
}

impl Dsh {
    /// Signs in, and serves the scripted model where dsh expects its own.
    pub async fn join() -> Self {
        let link: Url = setting("DSH_URL").parse().unwrap();
        let (address, origin) = (link.socket_addrs(|| None).unwrap()[0], link.origin().ascii_serialization());
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        let answer = http.get(link).send().await.unwrap();
        let cookie = answer.headers()[SET_COOKIE].to_str().unwrap().split(';').next().unwrap().to_owned();
        let signed = HeaderMap::from_iter([(COOKIE, cookie.parse().unwrap()), (ORIGIN, origin.parse().unwrap())]);
        let client = Client::with(reqwest::Client::builder().default_headers(signed), origin.parse().unwrap(), "");
        Self {
            user: User { client: client.unwrap(), address, token: String::new() },
            pid: listener(address),
            home: setting("DSH_HOME"),
            headers: [("cookie", cookie), ("origin", origin)],
            _model: ScriptedModel::start(setting("DSH_MODEL").parse().unwrap(), Keep::Nothing).await.unwrap(),
        }
    }

    pub async fn socket(&self) -> Tab {
        Tab::connect(self.user.address, "/api/remote.mux", &self.headers).await
    }

    /// With the streams that do the work of Remuda's three.
    pub async fn tab(&self, session: &Session) -> Tab {
        let mut tab = self.socket().await;
        tab.open_streams(&[Tab::follow(session), ("session/control", json!({})), ("$events", json!({}))]).await;
        tab
    }

    /// So that loading and compiling its code is not counted.
    pub async fn warm_up(&self) {
        let session = self.user.create(json!({})).await;
        let mut tab = self.tab(&session).await;
        session.play(json!([[{"words": 10_000, "perSecond": 5000, "stamp": true}]])).await;
        tab.reply().await;
        // It writes its log some time after the reply.
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
