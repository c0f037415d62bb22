//! Which server the terminal talks to, and with which token.

use std::{
    io::{IsTerminal, Write},
    path::PathBuf,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use clap::Args;
use remuda_client::{Client, Error};
use remuda_proto::{
    ErrorCode,
    calls::{SignOut, WhoAmI},
};
use serde::{Deserialize, Serialize};
use url::Url;
use uuid::Uuid;

use crate::{settings::web_url, table::inert};

const BROWSER_TIME: Duration = Duration::from_secs(10 * 60);
/// A server that is not there at all should be reported at once. Once it has answered, a restart is waited out.
const FIRST_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Args)]
pub struct Server {
    /// The address that people use [default: that of `remuda login`]
    #[arg(long, value_name = "URL", value_parser = address)]
    url: Option<Url>,
    /// An API token; prefer the variable, which other users cannot see [default: that of `remuda login`]
    #[arg(long)]
    token: Option<String>,
}

#[derive(Args)]
pub struct Login {
    /// The address that people use
    #[arg(value_name = "URL", value_parser = address)]
    address: Option<Url>,
    /// Read a token from standard input, in place of the browser
    #[arg(long)]
    with_token: bool,
    #[command(flatten)]
    server: Server,
}

#[derive(Serialize, Deserialize)]
struct Kept {
    url: String,
    token: String,
}

/// As people paste it: with no scheme, or as a link into the page.
fn address(text: &str) -> Result<Url, &'static str> {
    let (text, is_local) = (text.trim(), ["localhost", "127.0.0.1"].iter().any(|host| text.trim().starts_with(host)));
    let mut url = web_url(&if text.contains("://") {
        text.to_owned()
    } else {
        format!("{}://{text}", if is_local { "http" } else { "https" })
    })?;
    url.set_query(None);
    url.set_fragment(None);
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

fn path() -> Result<PathBuf> {
    let base = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|base| base.is_absolute());
    Ok(base
        .or_else(|| Some(std::env::home_dir()?.join(".config")))
        .context("there is no home directory")?
        .join("remuda/login.json"))
}

fn kept() -> Option<Kept> {
    serde_json::from_slice(&std::fs::read(path().ok()?).ok()?).ok()
}

impl Server {
    /// The kept token goes only to the server that it was kept for.
    pub fn client(self) -> Result<Client> {
        let kept = kept().filter(|kept| self.url.as_ref().is_none_or(|url| url.as_str() == kept.url));
        let missing = "run `remuda login URL`, or set REMUDA_URL and REMUDA_TOKEN";
        let url = self.url.or_else(|| kept.as_ref()?.url.parse().ok()).context(missing)?;
        let mut client = Client::new(url, &self.token.or(kept.map(|kept| kept.token)).context(missing)?)?;
        client.patience = FIRST_PATIENCE;
        Ok(client)
    }

    pub async fn connect(self) -> Result<Client> {
        let mut client = self.client()?;
        match client.call(&WhoAmI {}).await {
            Err(error) if error.code() == Some(ErrorCode::Unauthenticated) => {
                bail!("{error}; run `remuda login` again")
            }
            answer => answer.with_context(|| client.base.clone())?,
        };
        client.patience = Duration::from_secs(30);
        Ok(client)
    }
}

/// The terminal makes the token up, and the page registers its hash. So no secret travels, and it works over SSH.
async fn through_browser(url: &Url) -> Result<String> {
    let token = format!("remuda_{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
    let (hash, mut client) = (blake3::hash(token.as_bytes()).to_hex(), Client::new(url.clone(), &token)?);
    let (link, began) = (format!("{url}#/terminal/{hash}"), Instant::now());
    client.patience = FIRST_PATIENCE;
    for round in 0.. {
        match client.call(&WhoAmI {}).await {
            Ok(_) => break,
            Err(Error::Remote(error)) if error.code == ErrorCode::Unauthenticated && began.elapsed() < BROWSER_TIME => {
            }
            Err(error) if began.elapsed() < BROWSER_TIME => return Err(error).with_context(|| url.clone()),
            Err(_) => bail!("nobody confirmed the sign-in in time"),
        }
        if round == 0 {
            eprintln!(
                "Open this link, and confirm that it shows the code {}:\n\n    {link}\n",
                hash[..8].to_uppercase()
            );
            if std::io::stderr().is_terminal()
                && ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some())
            {
                // The link is printed in any case.
                let _ = tokio::process::Command::new("xdg-open")
                    .arg(&link)
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .spawn();
            }
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    Ok(token)
}

impl Login {
    pub async fn run(self) -> Result<()> {
        let url = self.address.or(self.server.url).or_else(|| kept()?.url.parse().ok());
        let url = url.context("say where: remuda login https://remuda.example.com")?;
        let token = match self.server.token {
            _ if self.with_token => std::io::stdin().lines().next().context("standard input holds no token")??,
            Some(token) => token,
            None => through_browser(&url).await?,
        };
        let token = token.trim_start_matches('\u{feff}').trim().to_owned();
        let me = Server { url: Some(url.clone()), token: Some(token.clone()) }.client()?.call(&WhoAmI {}).await?;

        let path = path()?;
        let dir = path.parent().context("there is no home directory")?;
        // A temporary file is private from the start.
        let mut draft = std::fs::create_dir_all(dir).and_then(|()| tempfile::NamedTempFile::new_in(dir))?;
        draft.write_all(&serde_json::to_vec(&Kept { url: url.into(), token })?)?;
        draft.persist(&path).with_context(|| format!("cannot write {}", path.display()))?;
        eprintln!("{}", inert(&format!("Signed in to {} as {}.", me.tenant, me.user.label())));
        Ok(())
    }
}

pub async fn logout() -> Result<()> {
    let Some(kept) = kept() else { bail!("this terminal is not signed in") };
    let ended = Server { url: Some(kept.url.parse()?), token: Some(kept.token) }.client()?.call(&SignOut {}).await;
    std::fs::remove_file(path()?)?;
    match ended {
        Err(error) if error.code() != Some(ErrorCode::Unauthenticated) => {
            Err(error).context("the token is forgotten here, but still good; revoke it in the page")
        }
        _ => {
            eprintln!("Signed out. The token is revoked.");
            Ok(())
        }
    }
}
