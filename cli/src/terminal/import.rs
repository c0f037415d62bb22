//! `remuda import`. A log from dsh's home is packed with its subagents and attachments, as dsh's own export would be.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, IsTerminal, Seek},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use bytesize::ByteSize;
use clap::Args;
use futures_util::TryStreamExt;
use remuda_archive::{LogReader, Upload, layout};
use remuda_client::Client;
use remuda_proto::{calls::ImportResult, events::Header, limits, message::Author};
use reqwest::Method;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{Server, dsh_home};
use crate::table::inert;

#[derive(Args)]
pub struct Import {
    /// A ZIP, a .jsonl or .jsonl.zstd log, or a directory of them such as ~/.dsh
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Bring each session's working directory along, with .git and without what git ignores
    #[arg(long)]
    files: bool,
    /// Likewise, but from this directory
    #[arg(long, value_name = "DIR")]
    files_from: Option<PathBuf>,
    #[command(flatten)]
    server: Server,
}

/// A file that was named or found. One that has no header is sent as it is, and the server says what is wrong with it.
struct Source {
    path: PathBuf,
    header: Option<Header>,
    subagents: Vec<(PathBuf, String)>,
}

const NOBODY: &Author = &Author { id: String::new(), name: String::new(), email: String::new() };

fn header(path: &Path) -> Option<Header> {
    let mut upload = Upload::open(File::open(path).ok()?).ok()?;
    let own = upload.logs[0].clone();
    Some(LogReader::open(upload.read(&own).ok()?, NOBODY).ok()?.header)
}

/// Each subagent goes with the session that started it, if that is among them.
fn gather(paths: Vec<PathBuf>) -> Vec<Source> {
    let mut all: Vec<_> =
        paths.into_iter().map(|path| Source { header: header(&path), path, subagents: Vec::new() }).collect();
    all.sort_by_key(|source| source.header.as_ref().map(|header| (header.delegation_depth, header.created_at)));
    let (mut roots, mut root_of) = (Vec::<Source>::new(), BTreeMap::new());
    for source in all {
        let header = source.header.as_ref();
        let parent = header
            .filter(|header| header.origin.as_deref() == Some("subagent"))
            .and_then(|header| header.parent_session.as_ref());
        let (id, root) = (
            header.map(|header| header.id.clone()).unwrap_or_default(),
            parent.and_then(|id| root_of.get(id).copied()),
        );
        root_of.insert(id.clone(), root.unwrap_or(roots.len()));
        match root {
            Some(root) => roots[root].subagents.push((source.path, id)),
            None => roots.push(source),
        }
    }
    roots
}

fn add_files(zip: &mut ZipWriter<File>, dir: &Path) -> Result<()> {
    if !dir.is_dir() {
        bail!("its working directory, {}, is not here; name it with --files-from", dir.display());
    }
    let walk = |dir: &Path, filtered| {
        ignore::WalkBuilder::new(dir)
            .standard_filters(filtered)
            .hidden(false)
            .require_git(false)
            .filter_entry(|entry| entry.depth() != 1 || entry.file_name() != ".git")
            .build()
    };
    let history = Some(dir.join(".git")).filter(|git| git.is_dir());
    // Git tracks a file that matches its ignore rules, if it was told to.
    let tracked = std::process::Command::new("git")
        .arg("-C")
        .arg(dir)
        .args(["ls-files", "-ci", "--exclude-standard", "-z"])
        .output();
    let tracked = String::from_utf8_lossy(&tracked.map(|output| output.stdout).unwrap_or_default()).into_owned();
    let tracked = tracked.split_terminator('\0').map(|name| dir.join(name)).filter(|path| path.exists()).map(Ok);
    let found = walk(dir, true)
        .chain(history.iter().flat_map(|git| walk(git, false)))
        .map(|entry| entry.map(|entry| entry.into_path()));
    for path in found.chain(tracked) {
        let path = path?;
        let (meta, name) = (
            path.symlink_metadata()?,
            path.strip_prefix(dir)?.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?,
        );
        let (name, options) =
            (format!("{}{name}", layout::WORKSPACE), SimpleFileOptions::default().compression_level(Some(1)));
        if meta.is_dir() {
            zip.add_directory(name, options)?;
        } else if meta.is_symlink() {
            zip.add_symlink(name, fs::read_link(&path)?.to_string_lossy(), options)?;
        } else if meta.is_file() {
            zip.start_file(name, options.unix_permissions(meta.permissions().mode()))?;
            io::copy(&mut File::open(&path).with_context(|| format!("cannot read {}", path.display()))?, zip)?;
        }
    }
    Ok(())
}

impl Source {
    fn pack(&self, files: Option<&Path>) -> Result<File> {
        let mut file = File::open(&self.path)?;
        let is_zip = zip::ZipArchive::new(&mut file).is_ok();
        if self.header.is_none() || (is_zip && files.is_none()) {
            return Ok(file);
        }
        let (mut zip, mut blobs) = (ZipWriter::new(tempfile::tempfile()?), BTreeMap::new());
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        let subagents = self.subagents.iter().map(|(path, id)| (path, layout::subagent_log(id)));
        if is_zip {
            zip.merge_archive(zip::ZipArchive::new(file)?)?;
        }
        for (path, name) in [(&self.path, layout::LOG.to_owned())].into_iter().filter(|_| !is_zip).chain(subagents) {
            zip.start_file(name, stored)?;
            io::copy(&mut File::open(path)?, &mut zip)?;
            let mut log = LogReader::open(File::open(path)?, NOBODY)?;
            let Some(home) = dsh_home::home_of(path) else { continue };
            while let Ok(Some(entry)) = log.read() {
                blobs.extend(
                    layout::blobs(&entry.event)
                        .into_iter()
                        .filter_map(|(id, name)| Some((name, dsh_home::attachment(&home, &id)?))),
                );
            }
        }
        for (name, path) in blobs {
            zip.start_file(name, stored)?;
            io::copy(&mut File::open(path)?, &mut zip)?;
        }
        files.map(|dir| add_files(&mut zip, dir)).transpose()?;
        Ok(zip.finish()?)
    }
}

async fn send(client: &Client, file: File, label: &str) -> Result<ImportResult> {
    let total = file.metadata()?.len();
    if total > limits::IMPORT_BYTES {
        bail!("it has {}, and an import may have {}", ByteSize(total), ByteSize(limits::IMPORT_BYTES));
    }
    let request = |client: &Client| {
        let (label, mut sent, again) =
            (label.to_owned(), 0, file.try_clone().and_then(|mut file| file.rewind().map(|()| file)));
        let pieces = futures_util::stream::once(async {
            again.map(|file| tokio_util::io::ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 20))
        });
        let pieces = pieces.try_flatten().inspect_ok(move |piece| {
            sent += piece.len() as u64;
            if io::stderr().is_terminal() {
                eprint!("{label}: {} of {}\x1b[K\r", ByteSize(sent), ByteSize(total));
            }
        });
        client
            .request(Method::POST, "session.import")
            .header("content-length", total)
            .body(reqwest::Body::wrap_stream(pieces))
    };
    Ok(serde_json::from_slice(&client.transfer(request).await?.bytes().await?)?)
}

impl Import {
    pub async fn run(self) -> Result<()> {
        let (client, mut paths, mut failed) = (self.server.connect().await?, Vec::new(), 0);
        for path in self.paths {
            let is_dir = path.metadata().with_context(|| format!("cannot read {}", path.display()))?.is_dir();
            let found = if is_dir { dsh_home::logs(&path)? } else { vec![path.clone()] };
            if found.is_empty() {
                bail!("there is no session of dsh in {}", path.display());
            }
            paths.extend(found);
        }
        let sources = gather(paths);
        for (number, source) in (1..).zip(&sources) {
            let label = inert(&format!("[{number}/{}] {}", sources.len(), source.path.display()));
            let own = source.header.as_ref().and_then(|header| header.cwd.as_deref()).map(Path::new);
            let imported = async {
                let own = own.filter(|_| self.files && self.files_from.is_none());
                // A log from somebody else could name any directory of yours.
                if own.is_some() && dsh_home::home_of(&source.path).is_none() {
                    bail!("--files is for logs in a dsh home; name this one's directory with --files-from");
                }
                send(&client, source.pack(self.files_from.as_deref().or(own))?, &label).await
            };
            let (imported, clear) = (imported.await, if io::stderr().is_terminal() { "\x1b[K" } else { "" });
            match imported {
                Ok(ImportResult { session_id, warnings }) => {
                    eprintln!("{label}: imported{clear}");
                    warnings.iter().flatten().for_each(|warning| eprintln!("  {}", inert(warning)));
                    println!("{}", super::link(&client, session_id));
                }
                Err(error) => {
                    failed += 1;
                    eprintln!("{label}: {}{clear}", inert(&format!("{error:#}")));
                }
            }
        }
        if failed > 0 {
            bail!("not imported: {failed} of {}", sources.len());
        }
        Ok(())
    }
}
