//! `remuda pull`. The patch holds all changes since the clone, so the last one pulled is kept, and taken out first.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail};
use clap::Args;
use remuda_proto::SessionId;
use reqwest::Method;

use super::{Server, export::save};
use crate::table::inert;

#[derive(Args)]
pub struct Pull {
    /// Its id or link
    #[arg(value_parser = super::session)]
    session: SessionId,
    /// The checkout
    #[arg(long, value_name = "DIR", default_value = ".")]
    into: PathBuf,
    #[command(flatten)]
    server: Server,
}

fn git(dir: &Path, arguments: &[&str], patch: Option<&Path>) -> Result<String> {
    let output =
        Command::new("git").arg("-C").arg(dir).args(arguments).args(patch).output().context("cannot run git")?;
    if !output.status.success() {
        bail!("{}", String::from_utf8_lossy(&output.stderr).trim_end());
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}

/// Git applies a patch whole or not at all, and keeps it inside the checkout.
fn apply(top: &Path, flags: &[&str], patch: &Path) -> Result<String> {
    git(top, &[&["apply", "--allow-empty", "--whitespace=nowarn"], flags].concat(), Some(patch))
}

impl Pull {
    pub async fn run(self) -> Result<()> {
        let top = PathBuf::from(
            git(&self.into, &["rev-parse", "--show-toplevel"], None).context("this needs a git checkout")?,
        );
        let kept = Path::new(&git(&top, &["rev-parse", "--absolute-git-dir"], None)?).join("remuda");
        let (last, new) = (kept.join(format!("{}.patch", self.session)), kept.join("incoming.patch"));
        std::fs::create_dir_all(&kept)?;
        let client = self.server.connect().await?;
        save(
            client
                .transfer(|client| client.request(Method::GET, &format!("workspace.patch?sessionId={}", self.session)))
                .await?,
            &new,
        )
        .await?;

        let undone = last.exists() && apply(&top, &["--reverse"], &last).is_ok();
        if let Err(conflict) = apply(&top, &[], &new) {
            if undone {
                apply(&top, &[], &last)?;
            }
            if apply(&top, &["--reverse", "--check"], &new).is_err() {
                bail!(
                    "the changes do not fit this checkout, which is as it was:\n{conflict}\nTo merge them: git apply --3way {}",
                    new.display()
                );
            }
        }
        let summary = apply(&top, &["--stat"], &new)?;
        println!(
            "{}",
            if new.metadata()?.len() == 0 { "The session has changed nothing.".to_owned() } else { inert(&summary) }
        );
        Ok(std::fs::rename(new, last)?)
    }
}
