//! A directory that one process has to itself, closed to other users.

use std::{
    fs::{self, File, TryLockError},
    io::{ErrorKind, Write},
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::PathBuf,
};

use anyhow::{Context, Result, bail};
use uuid::Uuid;

pub struct DataDir {
    pub path: PathBuf,
    _lock: File,
}

impl DataDir {
    /// Where `remuda up` keeps its data unless it is told otherwise.
    pub fn default_path() -> Result<PathBuf> {
        let base = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|base| base.is_absolute());
        let base = base.or_else(|| Some(std::env::home_dir()?.join(".local/share")));
        Ok(base.context("there is no home directory; set --data")?.join("remuda"))
    }

    pub fn lock(path: PathBuf) -> Result<Self> {
        let path = std::path::absolute(path)?;
        let open = || {
            fs::create_dir_all(&path)?;
            // A directory that holds somebody's other files keeps its mode. What Remuda puts in it is private anyway.
            if fs::read_dir(&path)?.next().is_none() {
                let _ = fs::set_permissions(&path, fs::Permissions::from_mode(0o700));
            }
            File::options().create(true).append(true).mode(0o600).open(path.join("remuda.lock"))
        };
        let lock = open().with_context(|| format!("cannot use {} (--data)", path.display()))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!("another Remuda is using {} (--data)", path.display()),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", path.display())),
        }
    }

    /// A random secret that is made at first use and kept.
    pub fn secret(&self, name: &str) -> Result<String> {
        match fs::read_to_string(self.path.join(name)) {
            Ok(kept) => Ok(kept.trim().to_owned()),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let secret = format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
                self.write(name, &secret).map(|()| secret)
            }
            Err(error) => Err(error).with_context(|| format!("cannot read {name} in {}", self.path.display())),
        }
    }

    /// Replaces a private file whole, and durably.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let draft = self.path.join(format!("{name}.new"));
        let mut file = File::options().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(draft, self.path.join(name))?;
        Ok(File::open(&self.path)?.sync_all()?)
    }
}
