//! `remuda export`.

use std::{
    io::{IsTerminal, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use clap::Args;
use remuda_proto::SessionId;
use reqwest::{Method, Response};
use tempfile::NamedTempFile;

use super::{Server, dsh_home};
use crate::table::inert;

#[derive(Args)]
pub struct Export {
    /// Its id or link
    #[arg(value_parser = super::session)]
    session: SessionId,
    /// The file to write, or - for standard output [default: session-ID.zip]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// As Markdown, as for a file that ends in .md
    #[arg(long)]
    markdown: bool,
    /// Put it into this dsh home, such as ~/.dsh, where dsh finds it at its next start
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "markdown"])]
    to_dsh: Option<PathBuf>,
    /// The directory that it is to work in there
    #[arg(long, value_name = "DIR", default_value = ".")]
    cwd: PathBuf,
    #[command(flatten)]
    server: Server,
}

async fn copy(mut response: Response, out: &mut impl Write) -> Result<()> {
    while let Some(piece) = response.chunk().await.context("the download was cut short")? {
        out.write_all(&piece)?;
    }
    Ok(out.flush()?)
}

/// A download that fails leaves no half of a file.
pub async fn save(response: Response, path: &Path) -> Result<()> {
    let cannot = || format!("cannot write {}", path.display());
    let mut draft =
        NamedTempFile::new_in(std::path::absolute(path)?.parent().with_context(cannot)?).with_context(cannot)?;
    copy(response, &mut draft).await?;
    draft.persist(path).map(drop).with_context(cannot)
}

impl Export {
    pub async fn run(self) -> Result<()> {
        let is_markdown = self.markdown
            || self
                .output
                .as_ref()
                .and_then(|path| path.extension())
                .is_some_and(|kind| kind.eq_ignore_ascii_case("md"));
        let (client, format) = (self.server.connect().await?, if is_markdown { "md" } else { "zip" });
        let route = format!("session.export?sessionId={}&format={format}", self.session);
        let response = client.transfer(|client| client.request(Method::GET, &route)).await?;
        let name = format!("session-{}.{format}", self.session);
        match (
            self.to_dsh,
            self.output.map_or(name.clone().into(), |path| if path.is_dir() { path.join(name) } else { path }),
        ) {
            (Some(home), _) => {
                let mut zip = tempfile::tempfile()?;
                copy(response, &mut zip).await?;
                let cwd =
                    self.cwd.canonicalize().with_context(|| format!("cannot use {} (--cwd)", self.cwd.display()))?;
                println!("{}", inert(&dsh_home::install(zip, &home, &cwd)?.display().to_string()));
            }
            (None, path) if path != Path::new("-") => {
                save(response, &path).await.map(|()| eprintln!("Wrote {}", path.display()))?
            }
            _ if !std::io::stdout().is_terminal() => copy(response, &mut std::io::stdout()).await?,
            _ if is_markdown => write!(std::io::stdout(), "{}", inert(&response.text().await?))?,
            _ => bail!("a ZIP is not for a terminal; name a file with --output"),
        }
        Ok(())
    }
}
