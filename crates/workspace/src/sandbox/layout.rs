//! What a command sees: its file system and its environment.

use std::{
    ffi::OsString,
    fs, io,
    os::unix::fs::{PermissionsExt, chown},
    path::{Path, PathBuf},
};

use remuda_egress::Remote;
use remuda_proto::BlobId;

use super::{Command, Limits, Options, helper};
use crate::{ROOT, files::Owner};

const NOBODY: (u32, u32) = (65534, 65534);
const HOME: &str = "/home/agent";
const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64";
/// The parts of /etc that programs need. The rest may hold the node's secrets.
const SYSTEM_ETC: &str =
    "alternatives ld.so.cache ssl/certs ssl/openssl.cnf pki/tls/certs pki/ca-trust/extracted fonts os-release";
const OWN_ETC: [(&str, &str); 4] = [
    ("passwd", "agent:x:1000:1000:agent:/home/agent:/bin/bash\n"),
    ("group", "agent:x:1000:\n"),
    ("hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n"),
    (
        "gitconfig",
        "[user]\nname = Remuda\nemail = agent@remuda.invalid\n[init]\ndefaultBranch = main\n[gc]\nautoDetach = false\n",
    ),
];

pub struct Sandbox {
    pub limits: Limits,
    pub owner: Owner,
    pub(super) bwrap: Option<PathBuf>,
    /// The arguments that are the same for every command.
    fixed: Vec<OsString>,
    path: String,
}

fn words(text: &str) -> impl Iterator<Item = OsString> {
    text.split_whitespace().map(Into::into)
}

impl Sandbox {
    pub fn new(options: Options, data: &Path) -> Self {
        let java = fs::read_dir("/etc").into_iter().flatten().flatten().map(|entry| entry.path());
        let java = java.filter(|path| path.to_string_lossy().starts_with("/etc/java") || path.ends_with("maven"));
        let shown: Vec<PathBuf> = words(SYSTEM)
            .map(Into::into)
            .chain(words(SYSTEM_ETC).map(|name| Path::new("/etc").join(name)))
            .chain(java)
            .chain(options.mounts.iter().cloned())
            .filter(|path| path.exists())
            .collect();
        let mut fixed = Vec::new();
        for path in &shown {
            // A link into /usr stays a link, which is cheaper than a mount.
            match fs::read_link(path).ok().filter(|_| path.canonicalize().is_ok_and(|real| real.starts_with("/usr"))) {
                Some(target) => fixed.extend(["--symlink".into(), target.into(), path.into()]),
                None => fixed.extend(["--ro-bind".into(), path.into(), path.into()]),
            }
        }
        for secret in options
            .hidden
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .chain([data.into(), "/usr/local/etc".into()])
        {
            if secret.is_dir() && shown.iter().any(|path| secret.starts_with(path)) {
                fixed.extend(words("--size 4096 --tmpfs").chain([secret.into()]));
            }
        }
        let bins = options.mounts.iter().map(|mount| format!("{}/bin:", mount.display()));
        let on_path = std::env::var_os("PATH").unwrap_or_default();
        Self {
            path: format!("{HOME}/.local/bin:{}/usr/local/bin:/usr/bin:/bin", bins.collect::<String>()),
            bwrap: std::env::split_paths(&on_path).map(|dir| dir.join("bwrap")).find(|program| program.is_file()),
            owner: rustix::process::geteuid().is_root().then_some(NOBODY),
            limits: options.limits,
            fixed,
        }
    }

    /// Makes a session's directories. Their parent keeps other local users out.
    pub fn furnish(&self, dir: &Path) -> io::Result<()> {
        for name in ["", "etc", "blobs", "work", "home", "tmp"] {
            let path = dir.join(name);
            fs::create_dir_all(&path)?;
            fs::set_permissions(&path, PermissionsExt::from_mode(0o755))?;
            if let Some((uid, gid)) = self.owner.filter(|_| matches!(name, "work" | "home" | "tmp")) {
                chown(path, Some(uid), Some(gid))?;
            }
        }
        OWN_ETC.iter().try_for_each(|(name, text)| {
            let path = dir.join("etc").join(name);
            fs::write(&path, text)?;
            fs::set_permissions(path, PermissionsExt::from_mode(0o644))
        })
    }

    /// bubblewrap's arguments, up to the program.
    pub(super) fn arguments(&self, dir: &Path, command: &Command) -> Vec<OsString> {
        let dir = if self.owner.is_some() { Path::new(helper::STAGE) } else { dir };
        let mut all: Vec<_> =
            words("--unshare-all --unshare-user --disable-userns --die-with-parent --cap-drop ALL").collect();
        all.extend(words(
            "--uid 1000 --gid 1000 --hostname sandbox --proc /proc --dev /dev --size 268435456 --tmpfs /dev/shm",
        ));
        let mut bind = |flag: &str, name: &str, at: &str| all.extend([flag.into(), dir.join(name).into(), at.into()]);
        bind(if command.writable { "--bind" } else { "--ro-bind" }, "work", ROOT);
        bind("--bind", "home", HOME);
        bind("--bind", "tmp", "/tmp");
        bind("--ro-bind", "blobs", BlobId::DIRECTORY);
        OWN_ETC.iter().for_each(|(name, _)| bind("--ro-bind", &format!("etc/{name}"), &format!("/etc/{name}")));
        all.extend(self.fixed.iter().cloned());
        // Both are in memory.
        all.extend(
            words("--remount-ro /dev --remount-ro / --chdir").chain([Path::new(ROOT).join(&command.workdir).into()]),
        );
        all
    }

    /// All of the environment. Nothing of the node's own is passed on.
    pub(super) fn environment(&self, command: &Command) -> Vec<(&'static str, String)> {
        let fixed = [
            ("HOME", HOME),
            ("USER", "agent"),
            ("LANG", "C.UTF-8"),
            ("TERM", "dumb"),
            ("NO_COLOR", "1"),
            ("PAGER", "cat"),
        ];
        let git = [("GIT_TERMINAL_PROMPT", "0"), ("GIT_EDITOR", "true"), ("GIT_CONFIG_SYSTEM", "/etc/gitconfig")];
        let mut all: Vec<_> = fixed.iter().chain(&git).map(|(name, value)| (*name, (*value).to_owned())).collect();
        all.push(("PATH", self.path.clone()));
        if let Some((egress, remote)) = &command.network {
            let proxy = format!("http://{}", helper::PROXY);
            all.extend(["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, proxy.clone())));
            all.extend(["no_proxy", "NO_PROXY"].map(|name| (name, egress.no_proxy().to_owned())));
            all.push(("NODE_USE_ENV_PROXY", "1".to_owned()));
            if let Some(remote) = remote {
                all.push(("GIT_CONFIG_COUNT", "1".to_owned()));
                all.push(("GIT_CONFIG_KEY_0", format!("url.{}.insteadOf", Remote::ALIAS)));
                all.push(("GIT_CONFIG_VALUE_0", remote.url().to_owned()));
            }
        }
        all
    }
}
