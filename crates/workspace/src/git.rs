//! The git commands that the host itself needs. They run in the sandbox, since a repository's configuration can run
//! any program.

use std::{sync::Arc, time::Duration};

use remuda_egress::{Egress, Remote};
use tokio_util::sync::CancellationToken;

use crate::{
    Workspace,
    sandbox::{Command, Exit, Output},
};

const CLONE_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const PATCH_TIMEOUT: Duration = Duration::from_secs(100);
const REASON_BYTES: u64 = 1000;

/// An earlier try may have left part of a clone. A ref that is no branch or tag is fetched by name.
const CLONE: &str = r#"set -e
rm -rf .git .remuda-clone
git clone -q --no-checkout -- "$1" .remuda-clone || { rm -rf .remuda-clone; exit 1; }
mv .remuda-clone/.git .git && rmdir .remuda-clone
if [ -n "$2" ]; then
    git checkout -qf "$2" -- 2>/dev/null || { git fetch -q origin "$2" && git checkout -qf FETCH_HEAD --; } || { rm -rf .git; exit 1; }
elif git rev-parse -q --verify HEAD >/dev/null; then
    git checkout -qf HEAD --
fi
echo; git rev-parse -q --verify HEAD || true"#;

/// With a repository of its own that only borrows the objects, so nothing that the agent configured or staged matters.
/// Git enters a nested repository only if the index has a file in it, which the index refuses for a submodule.
/// New files are only named in the index, since storing each as an object takes four times as long as the rest.
const PATCH: &str = r#"set -e
exec 3>&1 >/dev/null 2>&1
export GIT_DIR=$(mktemp -d) GIT_WORK_TREE=$PWD GIT_CONFIG_GLOBAL=/dev/null
trap 'rm -rf "$GIT_DIR"' EXIT
git init -q --object-format="$([ ${#1} = 64 ] && echo sha256 || echo sha1)"
[ ! -d .git/objects ] || echo "$PWD/.git/objects" >"$GIT_DIR/objects/info/alternates"
printf '%s\n' node_modules/ __pycache__/ >"$GIT_DIR/exclude"
base=${1:-$(git mktree </dev/null)}
git read-tree "$base"
git update-index -q --refresh || true
empty=$(git hash-object -w /dev/null)
find . -name node_modules -prune -o -name .git -prune -printf '%h\0' | while read -rd '' nested; do
    [ "$nested" = . ] || git update-index --add --cacheinfo "100644,$empty,${nested#./}/.remuda-placeholder" || true
done
git -c core.excludesFile="$GIT_DIR/exclude" add -A --intent-to-add
git diff --binary --ignore-submodules=dirty "$base" >&3"#;

/// With a git directory of its own, so that no hook or filter of the imported one runs.
const SNAPSHOT: &str = r#"set -e
[ -d .git/objects ] || exit 0
export GIT_DIR=$(mktemp -d) GIT_WORK_TREE=$PWD
exec 3>&1 >/dev/null 2>&1
trap 'rm -rf "$GIT_DIR"' EXIT
git init -q
export GIT_OBJECT_DIRECTORY=$PWD/.git/objects
git add -Af
mkdir -p .git/refs/remuda
git commit-tree -m Imported "$(git write-tree)" | tee .git/refs/remuda/imported >&3"#;

impl Workspace {
    /// Makes a commit of imported files, on no branch, for patches to be made against. `None` if they are no repository.
    pub async fn snapshot(self: &Arc<Self>) -> Option<String> {
        let (command, output) =
            (Command { writable: true, ..Command::new(SNAPSHOT, PATCH_TIMEOUT) }, self.output().ok()?);
        let exit = self.run(command, &output, &CancellationToken::new()).await;
        let commit = String::from_utf8(output.read(0, REASON_BYTES).ok()?).ok()?;
        Some(commit.trim().to_owned()).filter(|commit| exit == Exit::Code(0) && !commit.is_empty())
    }

    /// Returns the commit that is checked out, if the repository has any, or else why the clone failed.
    pub async fn clone_repository(
        self: &Arc<Self>,
        remote: Remote,
        reference: Option<&str>,
        egress: Egress,
        stop: &CancellationToken,
    ) -> Result<Option<String>, String> {
        let arguments = vec![remote.url().to_owned(), reference.unwrap_or_default().to_owned()];
        let network = Some((egress.clone(), Some(Arc::new(remote))));
        let command = Command { arguments, writable: true, network, ..Command::new(CLONE, CLONE_TIMEOUT) };
        let output = self.output().map_err(|error| error.to_string())?;
        let exit = self.run(command, &output, stop).await;
        let printed = output.read(output.length().saturating_sub(REASON_BYTES), REASON_BYTES).unwrap_or_default();
        let printed = String::from_utf8_lossy(&printed);
        match (exit, egress.refusals().first()) {
            (Exit::Code(0), _) => Ok(printed.lines().last().filter(|line| !line.is_empty()).map(str::to_owned)),
            (_, Some(refusal)) => Err(refusal.to_string()),
            (Exit::Code(_), None) => Err(printed.trim().to_owned()),
            (other, None) => Err(other.to_string()),
        }
    }

    /// Everything that differs from `base`, committed or not, without what git ignores.
    pub async fn patch(self: &Arc<Self>, base: Option<&str>) -> Result<Output, String> {
        let command =
            Command { arguments: vec![base.unwrap_or_default().to_owned()], ..Command::new(PATCH, PATCH_TIMEOUT) };
        let output = self.output().map_err(|error| error.to_string())?;
        match self.run(command, &output, &CancellationToken::new()).await {
            Exit::Code(0) => Ok(output),
            Exit::Code(_) => {
                Err("git cannot make the patch; the cloned commit may be gone from .git. Download the archive"
                    .to_owned())
            }
            other => Err(format!("the patch cannot be made: {other}")),
        }
    }
}
