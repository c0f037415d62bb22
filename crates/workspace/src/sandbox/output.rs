//! What a command prints. It is kept on disk, so its size costs no memory.

use std::{fs::File, io, os::unix::fs::FileExt, sync::Arc};

use tokio::sync::watch;

use crate::Workspace;

#[derive(Clone)]
pub struct Output {
    file: Arc<File>,
    length: watch::Sender<u64>,
}

impl Workspace {
    /// The file has no name, so nothing is left of it after a crash.
    pub fn output(&self) -> io::Result<Output> {
        Ok(Output { file: Arc::new(tempfile::tempfile_in(&self.dir)?), length: watch::Sender::new(0) })
    }
}

impl Output {
    pub(super) fn append(&self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all_at(bytes, self.length())?;
        self.length.send_modify(|length| *length += bytes.len() as u64);
        Ok(())
    }

    pub fn length(&self) -> u64 {
        *self.length.borrow()
    }

    pub async fn longer_than(&self, length: u64) {
        let _ = self.length.subscribe().wait_for(|now| *now > length).await;
    }

    /// For one reader, from the start.
    pub fn reader(self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// Up to `most` bytes from `from`.
    pub fn read(&self, from: u64, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.length().saturating_sub(from).min(most) as usize];
        self.file.read_exact_at(&mut bytes, from).map(|()| bytes)
    }
}

impl io::Write for &Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.append(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
