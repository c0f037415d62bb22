//! dsh's home directory: finding the sessions in one, and putting one there.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use remuda_archive::{Upload, layout};
use remuda_proto::BlobId;
use serde_json::Value;

const ATTACHMENTS: &str = "attachments/v1";

/// The newest log in each directory at or below `dir`.
pub fn logs(dir: &Path) -> Result<Vec<PathBuf>> {
    let sessions = Some(dir.join("sessions")).filter(|sessions| sessions.is_dir());
    let mut newest = BTreeMap::new();
    for entry in
        ignore::WalkBuilder::new(sessions.as_deref().unwrap_or(dir)).standard_filters(false).max_depth(Some(4)).build()
    {
        let path = entry?.into_path();
        if let Some(format) = layout::format_of(&path.to_string_lossy()) {
            let (held, log) = newest.entry(path.parent().map(Path::to_owned)).or_insert((format, path.clone()));
            if *held < format {
                (*held, *log) = (format, path);
            }
        }
    }
    Ok(newest.into_values().map(|(_, log)| log).collect())
}

/// The home that a log lies in, if it does.
pub fn home_of(log: &Path) -> Option<PathBuf> {
    let log = log.canonicalize().ok()?;
    log.ancestors().nth(3).filter(|sessions| sessions.ends_with("sessions"))?.parent().map(Path::to_owned)
}

pub fn attachment(home: &Path, id: &BlobId) -> Option<PathBuf> {
    let (hex, store) = (id.hex()?, home.join(ATTACHMENTS));
    ["objects", "file-objects"]
        .into_iter()
        .map(|kind| store.join(kind).join(&hex[..2]).join(hex))
        .find(|path| path.is_file())
}

/// dsh writes each UTF-16 unit that is not safe in a file's name as `~` and four hex digits.
fn escaped(text: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() || b"._-".contains(&byte) && !text.trim_matches('.').is_empty() => {
            char::from(byte).to_string()
        }
        _ => format!("~{unit:04X}"),
    };
    text.encode_utf16().map(unit).collect()
}

fn project_key(cwd: &str) -> String {
    let joined = cwd.split(['/', '\\', ':']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-");
    let key = Some(escaped(joined.trim_start_matches('-')))
        .filter(|key| !key.is_empty())
        .unwrap_or_else(|| "root".to_owned());
    format!("--{}--", &key[..key.len().min(251)])
}

fn write_new(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let dir = path.parent().context("it has no directory")?;
    let mut draft = fs::create_dir_all(dir).and_then(|()| tempfile::NamedTempFile::new_in(dir))?;
    write(draft.as_file_mut())?;
    draft.persist_noclobber(path).map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// Returns the session's own log. It never replaces a session that is there.
pub fn install(zip: File, home: &Path, cwd: &Path) -> Result<PathBuf> {
    let (mut upload, cwd) = (Upload::open(zip)?, cwd.to_str().context("--cwd is not UTF-8")?);
    let (project, mut places) = (home.join("sessions").join(project_key(cwd)), Vec::new());
    for item in upload.logs.clone() {
        let mut line = String::new();
        BufReader::new(upload.read(&item)?).read_line(&mut line)?;
        let mut header: Value = serde_json::from_str(&line)?;
        let name = escaped(header["id"].as_str().filter(|id| !id.is_empty()).context("a log has no id")?);
        let projects = fs::read_dir(home.join("sessions")).into_iter().flatten().flatten();
        if let Some(taken) = projects.map(|project| project.path().join(&name)).find(|dir| dir.exists()) {
            bail!("dsh has this session already; move {} away, and export again", taken.display());
        }
        header["cwd"] = cwd.into();
        places.push((item, header, project.join(name).join(format!("{}.zstd", layout::LOG))));
    }
    for item in upload.blobs.clone().into_values() {
        let (Some(id), bytes) = (layout::blob_at(&item.name), upload.bytes(&item)?) else { continue };
        let object = id.hex().map(|hex| format!("{}/{hex}", &hex[..2])).unwrap_or_default();
        let names = if item.name.starts_with("media/") {
            vec![format!("objects/{object}")]
        } else {
            vec![format!("file-objects/{object}"), item.name]
        };
        for path in names.iter().map(|name| home.join(ATTACHMENTS).join(name)).filter(|path| !path.exists()) {
            write_new(&path, |file| file.write_all(&bytes))?;
        }
    }
    for (item, header, path) in places.iter().rev() {
        let mut events = BufReader::new(upload.read(item)?);
        // The header has a frame of its own.
        write_new(path, |file| {
            zstd::stream::copy_encode(format!("{header}\n").as_bytes(), &mut *file, 0)?;
            events.skip_until(b'\n').and_then(|_| zstd::stream::copy_encode(events, file, 0))
        })?;
    }
    Ok(places.swap_remove(0).2)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_directory_has_the_key_that_dsh_gives_it() {
        assert_eq!(
            ["/home/ann/app", "/", "/a b/中~"].map(super::project_key),
            ["--home-ann-app--", "--root--", "--a~0020b-~4E2D~007E--"]
        );
    }
}
