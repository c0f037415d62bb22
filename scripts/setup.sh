# Sourced by ./run, ./check and ./bench, from the repository's root. Installs what is missing, and says so first.

have() { command -v "$1" >/dev/null 2>&1; }
fail() { echo "error: $*" >&2; exit 1; }

[ "$(uname -s)" = Linux ] || fail "Remuda runs on Linux."
if ! have cargo && [ -x "$HOME/.cargo/bin/cargo" ]; then PATH="$HOME/.cargo/bin:$PATH"; fi
have cargo || fail "Rust is missing. Install 1.95 or later from https://rustup.rs and run this again."

# What conda-forge supplies to somebody who cannot install the system's packages.
TOOLS="$PWD/target/tools"
PATH="$PATH:$TOOLS/bin"

present() {
    case $1 in
        initdb) have initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ;;
        redis-server) have redis-server || have valkey-server ;;
        *) have "$1" ;;
    esac
}

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

may_be_root() { [ "$(id -u)" = 0 ] || { have sudo && { sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v; }; }; }; }

# Each argument is PROGRAM:DEBIAN_PACKAGE:CONDA_PACKAGE.
need() {
    local programs=() debian=() conda=() spec program deb forge
    for spec in "$@"; do
        IFS=: read -r program deb forge <<<"$spec"
        present "$program" || { programs+=("$program"); debian+=("$deb"); conda+=("$forge"); }
    done
    [ ${#programs[@]} -gt 0 ] || return 0
    echo "These programs are missing: ${programs[*]}." >&2
    if have apt-get && echo "Installing with apt-get, as root: ${debian[*]}" >&2 && may_be_root; then
        as_root apt-get update -qq >&2
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${debian[@]}" >&2
    elif have micromamba && [[ " ${conda[*]} " != *" - "* ]]; then
        echo "That needs root. Installing from conda-forge into $TOOLS instead: ${conda[*]}" >&2
        micromamba "$([ -d "$TOOLS" ] && echo install || echo create)" -y -q -p "$TOOLS" -c conda-forge "${conda[@]}" >&2
    elif have apt-get; then
        fail "that needs root. Ask for \`apt-get install ${debian[*]}\`, or install micromamba, and run this again."
    else
        fail "install them with your system's package manager (in Debian: ${debian[*]}) and run this again."
    fi
    for program in "${programs[@]}"; do
        present "$program" || fail "$program is still missing. Ask for: apt-get install ${debian[*]}"
    done
}

need_to_run() {
    need cc:build-essential:c-compiler npm:npm:nodejs setpriv:util-linux:util-linux \
        initdb:postgresql:postgresql redis-server:redis-server:redis-server bwrap:bubblewrap:bubblewrap git:git:git
    node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a * 100 + b >= 2019 ? 0 : 1)' ||
        fail "Node.js $(node --version) is too old to build the page. Install 20.19 or later."
}

build_page() {
    if [ ! web/node_modules/.package-lock.json -nt web/package-lock.json ]; then
        echo "Installing the page's packages with npm." >&2
        npm --prefix web ci --no-audit --no-fund >&2
    fi
    # A needless build would make cargo link the binary again.
    if [ ! -e web/dist/index.html ] ||
        [ -n "$(find web \( -name node_modules -o -name dist \) -prune -o -type f -newer web/dist/index.html -print -quit)" ]; then
        npm --prefix web run --silent build >&2
    fi
}
