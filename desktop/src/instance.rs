//! One instance for each user. A second start hands its URL to the first, and leaves.

use std::{
    fs::File,
    io::{Read, Write},
    os::{
        fd::AsRawFd,
        unix::net::{UnixListener, UnixStream},
    },
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result};
use gtk::glib;
use url::Url;

pub struct Instance {
    listener: UnixListener,
    _lock: File,
}

/// `None` if another instance runs, which has been told.
pub fn claim(dir: &Path, url: Option<&Url>) -> Result<Option<Instance>> {
    // By the directory's descriptor, since a socket's path must be short.
    let lock = File::open(dir)?;
    let socket = format!("/proc/self/fd/{}/instance", lock.as_raw_fd());
    if lock.try_lock().is_err() {
        let told =
            UnixStream::connect(&socket).and_then(|mut first| first.write_all(url.map_or("", Url::as_str).as_bytes()));
        return told.map(|()| None).context("Remuda is just starting or stopping; try again");
    }
    let _ = std::fs::remove_file(&socket);
    Ok(Some(Instance { listener: UnixListener::bind(socket)?, _lock: lock }))
}

impl Instance {
    pub fn listen(self, started_again: impl Fn(Option<Url>) + 'static) {
        glib_unix::unix_fd_add_local(self.listener.as_raw_fd(), glib::IOCondition::IN, move |_, _| {
            let (instance, mut url) = (&self, String::new());
            if let Ok((mut second, _)) = instance.listener.accept() {
                let _ = second
                    .set_read_timeout(Some(Duration::from_secs(1)))
                    .and_then(|()| second.read_to_string(&mut url));
                started_again(url.parse().ok());
            }
            glib::ControlFlow::Continue
        });
    }
}
