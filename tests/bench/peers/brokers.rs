//! Brokers that fan one topic out over WebSockets. They keep no log, check nobody and call no model.

use std::{net::SocketAddr, time::Duration};

use remuda_harness::{Process, Signal, eventually};
use remuda_local_stores::free_port;
use remuda_scripted_model::micros;
use tempfile::TempDir;
use tokio::net::TcpStream;

use crate::tab::Tab;

#[derive(Clone, Copy, PartialEq)]
pub enum Broker {
    Bun,
    Nats,
    Nchan,
}

pub struct Running {
    broker: Broker,
    address: SocketAddr,
    pub process: Process,
    _dir: TempDir,
}

impl Broker {
    pub fn name(self) -> &'static str {
        ["Bun", "NATS", "nchan"][self as usize]
    }

    pub async fn start(self) -> Running {
        let (dir, address) = (tempfile::tempdir().unwrap(), SocketAddr::from(([127, 0, 0, 1], free_port().unwrap())));
        let (file, port) = (dir.path().join("settings.js"), address.port().to_string());
        let path = file.to_str().unwrap();
        let (program, arguments, settings) = match self {
            Self::Bun => ("bun", vec![path, &port], include_str!("bun.js").to_owned()),
            Self::Nats => (
                "nats-server",
                vec!["-c", path],
                format!("listen: 127.0.0.1:{}\nwebsocket {{ listen: {address}, no_tls: true }}", free_port().unwrap()),
            ),
            Self::Nchan => (
                "nginx",
                vec!["-e", "stderr", "-p", dir.path().to_str().unwrap(), "-c", path],
                format!(
                    "load_module /usr/lib/nginx/modules/ngx_nchan_module.so; daemon off; pid pid;
                     worker_processes 1; worker_rlimit_nofile 8192; events {{ worker_connections 4096; }}
                     http {{ access_log off; server {{ listen {address}; nchan_channel_id session;
                         location /sub {{ nchan_subscriber websocket; }}
                         location /pub {{ nchan_publisher websocket; }} }} }}"
                ),
            ),
        };
        std::fs::write(&file, settings).unwrap();
        let mut command = Process::command(program.as_ref());
        command.args(arguments);
        let mut process = Process::spawn(command);
        eventually(program, async || {
            assert!(process.is_running(), "{program} ended: {:?}", process.output());
            TcpStream::connect(address).await.ok()
        })
        .await;
        Running { broker: self, address, process, _dir: dir }
    }
}

impl Running {
    async fn connect(&self, path: &str, nats_commands: &str) -> Tab {
        let mut tab = Tab::connect(self.address, path, &[]).await;
        if self.broker == Broker::Nats {
            tab.send(format!("CONNECT {{\"verbose\":false}}\r\n{nats_commands}PING\r\n")).await;
            tab.until("PONG").await;
        }
        tab
    }

    pub async fn subscribe(&self) -> Tab {
        self.connect("/sub", "SUB session 1\r\n").await
    }

    /// Sends one reply by the clock, a word to a message of about 150 bytes.
    pub async fn publish(&self, words: u32, per_second: u32) -> Tab {
        let (mut tab, gap) = (self.connect("/pub", "").await, Duration::from_secs(1) / per_second);
        let (mut clock, start) = (tokio::time::interval(gap), micros());
        for index in 0..=words {
            clock.tick().await;
            let due = start + (gap * index).as_micros() as u64;
            let body = match index < words {
                true => format!(r#""chunk":{{"type":"text-delta","index":0,"text":"w{index}@{due} "}}"#),
                false => r#""outcome":{"kind":"committed"}"#.to_owned(),
            };
            let frame = format!(r#"{{"type":"chunk","attemptId":"1:12","revision":{index},"index":{index},{body}}}"#);
            let is_nats = self.broker == Broker::Nats;
            tab.send(if is_nats { format!("PUB session {}\r\n{frame}\r\n", frame.len()) } else { frame }).await;
        }
        tab
    }

    pub async fn stop(mut self) {
        self.process.stop(Signal::TERM).await;
    }
}
