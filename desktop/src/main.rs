//! Remuda's page in a window of its own. The shell holds no logic about sessions.

mod instance;
mod local;
mod window;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, bail};
use gtk::{glib, prelude::*};
use url::Url;

const USAGE: &str = "usage: remuda-desktop [URL]

Opens a team's Remuda, or with no URL, starts `remuda up` and stops it when the window closes.
A URL may be a sign-in link or a session's link. REMUDA_* variables go to `remuda up`.";

fn address() -> Result<Option<Url>> {
    let Some(text) =
        std::env::args().nth(1).or_else(|| std::env::var("REMUDA_URL").ok()).filter(|text| !text.trim().is_empty())
    else {
        return Ok(None);
    };
    if text.starts_with('-') {
        bail!("{USAGE}");
    }
    let url = Url::parse(&if text.contains("://") { text } else { format!("https://{}", text.trim()) }).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .map(Some)
        .context("expected a URL that starts with https:// or http://")
}

/// Private, since the cookie is kept there.
fn data_dir() -> Result<PathBuf> {
    use std::os::unix::fs::DirBuilderExt;
    let dir = glib::user_data_dir().join("remuda-desktop");
    std::fs::DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&dir)
        .with_context(|| format!("cannot make {}", dir.display()))?;
    Ok(dir)
}

fn run() -> Result<()> {
    let (address, dir) = (address()?, data_dir()?);
    let Some(instance) = instance::claim(&dir, address.as_ref())? else { return Ok(()) };
    gtk::init().context("there is no display")?;
    let (url, _server) = match address {
        Some(url) => (url, None),
        None => local::start(&dir)?,
    };
    let window = window::Window::open(&dir, &url)?;
    instance.listen(move |url| window.present(url));
    for signal in [rustix::process::Signal::INT, rustix::process::Signal::TERM] {
        glib_unix::unix_signal_add_local_once(signal.as_raw(), gtk::main_quit);
    }
    gtk::main();
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("{error:#}");
    // Started from a menu, it has no terminal to say it in.
    if gtk::is_initialized() {
        let (kind, buttons) = (gtk::MessageType::Error, gtk::ButtonsType::Close);
        gtk::MessageDialog::new(gtk::Window::NONE, gtk::DialogFlags::MODAL, kind, buttons, &format!("{error:#}")).run();
    }
    ExitCode::FAILURE
}
