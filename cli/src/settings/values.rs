//! Kinds of value that several settings share.

use std::{net::SocketAddr, str::FromStr, time::Duration};

use anyhow::{Context, Result};
use remuda_gateway::PluginFiles;
use tokio::net::TcpListener;
use url::Url;

#[derive(Clone)]
pub struct Listen(pub SocketAddr);

impl FromStr for Listen {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let address = std::net::ToSocketAddrs::to_socket_addrs(text).ok().and_then(Iterator::min);
        address.map(Self).ok_or("expected an address and a port, such as 127.0.0.1:8080")
    }
}

impl Listen {
    pub async fn bind(&self, flag: &str) -> Result<TcpListener> {
        let listen = || {
            let socket =
                if self.0.is_ipv4() { tokio::net::TcpSocket::new_v4() } else { tokio::net::TcpSocket::new_v6() }?;
            socket.set_reuseaddr(true)?;
            socket.bind(self.0)?;
            // Room for every tab of another gateway to arrive at once.
            socket.listen(8192)
        };
        listen().with_context(|| format!("cannot listen on {} ({flag})", self.0))
    }
}

pub fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    humantime::parse_duration(text)
}

pub fn web_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected a URL that starts with http:// or https://")
}

/// Ends in a slash, however it was typed.
pub fn public_url(text: &str) -> Result<Url, &'static str> {
    let mut url = web_url(text)?;
    if url.query().is_some() || url.fragment().is_some() || !url.username().is_empty() {
        return Err("it may have a path, and no user, query or fragment");
    }
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

pub fn database_url(text: &str) -> Result<String, &'static str> {
    let known = Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "postgres" | "postgresql"));
    known.then(|| text.to_owned()).ok_or("expected a URL such as postgres://user:password@host/database")
}

pub fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = text.parse::<bytesize::ByteSize>().ok().map(|size| size.as_u64());
    bytes.filter(|bytes| (1 << 20..1 << 50).contains(bytes)).ok_or("expected a size of at least 1MiB, such as 4GiB")
}

pub fn blob_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::from_directory_path(text).ok().or_else(|| Url::parse(text).ok());
    url.filter(|url| matches!(url.scheme(), "file" | "s3" | "gs" | "az"))
        .ok_or("expected file:///dir, s3://bucket/prefix, gs://… or az://…")
}

/// The page's plugins, for a gateway and for `up`.
#[derive(clap::Args)]
pub struct Plugins {
    /// A directory of ES modules that extend the page
    #[arg(long, value_name = "DIR")]
    plugin_dir: Option<std::path::PathBuf>,
}

impl Plugins {
    pub fn read(&self) -> Result<PluginFiles> {
        Ok(self
            .plugin_dir
            .as_deref()
            .map(PluginFiles::read)
            .transpose()
            .context("cannot read --plugin-dir")?
            .unwrap_or_default())
    }
}
