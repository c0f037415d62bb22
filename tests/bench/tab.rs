//! A tab that does as little as it can, since the clients share the machine with the servers. The same reader takes
//! Remuda's, dsh's and the brokers' sockets.

use std::{net::SocketAddr, time::Duration};

use futures_util::{SinkExt, StreamExt};
use memchr::memmem::find;
use remuda_harness::{Session, User};
use remuda_scripted_model::micros;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{Bytes, Message, client::ClientRequestBuilder, protocol::WebSocketConfig},
};

pub struct Tab(WebSocketStream<TcpStream>);

pub fn holds(message: &[u8], text: &str) -> bool {
    find(message, text.as_bytes()).is_some()
}

/// The text of each delta in a message.
fn deltas(mut rest: &[u8]) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        for marker in [&b"\"text-delta\""[..], b"\"text\":\""] {
            rest = &rest[find(rest, marker)? + marker.len()..];
        }
        std::str::from_utf8(&rest[..memchr::memchr(b'"', rest)?]).ok()
    })
}

impl Tab {
    pub async fn connect(address: SocketAddr, path: &str, headers: &[(&str, String)]) -> Self {
        let stream = TcpStream::connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let request = ClientRequestBuilder::new(format!("ws://{address}{path}").parse().unwrap());
        let request = headers.iter().fold(request, |request, (name, value)| request.with_header(*name, value));
        let config = WebSocketConfig::default().read_buffer_size(4096);
        Self(client_async_with_config(request, stream, Some(config)).await.unwrap().0)
    }

    pub async fn bare(user: &User) -> Self {
        Self::connect(user.address, "/api/remote.mux", &[("authorization", format!("Bearer {}", user.token))]).await
    }

    /// With the three streams that the page opens, and the first item of each.
    pub async fn open(session: &Session) -> Self {
        let mut tab = Self::bare(&session.user).await;
        let state = ("session/state", json!({"request": {"sessionId": session.id}}));
        tab.open_streams(&[Self::follow(session), state, ("session/index", json!({"request": {}}))]).await;
        tab
    }

    /// As both pages ask for a log.
    pub fn follow(session: &Session) -> (&'static str, Value) {
        let window = json!({"minMessages": 50, "minTurns": 2});
        let request =
            json!({"address": session.address(), "assistantStream": true, "maxMessages": 500, "turnWindow": window});
        ("session/follow", json!({"request": request}))
    }

    pub async fn open_streams(&mut self, streams: &[(&str, Value)]) {
        let mut silent = Vec::new();
        for (endpoint, args) in streams {
            let frame = json!({"type": "open", "streamId": endpoint, "endpoint": endpoint, "payload": {"args": args}});
            self.0.feed(Message::text(frame.to_string())).await.unwrap();
            silent.push(format!(r#"{{"type":"item","streamId":"{endpoint}""#));
        }
        self.0.flush().await.unwrap();
        while !silent.is_empty() {
            let message = self.next().await;
            assert!(message.starts_with(br#"{"type":"item""#), "{}", String::from_utf8_lossy(&message));
            silent.retain(|head| !message.starts_with(head.as_bytes()));
        }
    }

    pub async fn send(&mut self, text: String) {
        self.0.send(Message::text(text)).await.unwrap();
    }

    /// `None` once the socket is closed.
    pub async fn try_next(&mut self) -> Option<Bytes> {
        loop {
            if let message @ (Message::Text(_) | Message::Binary(_)) = self.0.next().await?.ok()? {
                return Some(message.into_data());
            }
        }
    }

    pub async fn next(&mut self) -> Bytes {
        self.try_next().await.expect("a socket was closed")
    }

    pub async fn until(&mut self, text: &str) {
        while !holds(&self.next().await, text) {}
    }

    /// Answers pings until the socket closes.
    pub async fn idle(mut self) {
        while self.try_next().await.is_some() {}
    }

    /// Reads one reply of stamped words, checks their order, and returns how late each was.
    pub async fn reply(&mut self) -> Vec<Duration> {
        let mut delays = Vec::new();
        loop {
            let (message, now) = (self.next().await, micros());
            for word in deltas(&message).flat_map(str::split_ascii_whitespace) {
                let (index, due) = word[1..].split_once('@').unwrap();
                assert_eq!(index.parse(), Ok(delays.len()), "a token was lost or doubled");
                delays.push(Duration::from_micros(now.saturating_sub(due.parse().unwrap())));
            }
            if holds(&message, r#""outcome":{"kind":"committed""#) {
                return delays;
            }
        }
    }
}
