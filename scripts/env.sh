# Sourced by the other scripts: stop at the first failure, work from the repository's root, and use its own tools.
set -eu
caller_folder=$PWD
cd "$(dirname "$0")/.."
root=$PWD
export PATH="$root/.tools/node_modules/.bin:$root/node_modules/.bin:$PATH"
export TURBO_TELEMETRY_DISABLED=1 TURBO_NO_UPDATE_NOTIFIER=1

say() { printf '%s\n' "$*" >&2; }
fail() { say "$@"; exit 1; }
has() { command -v "$1" >/dev/null; }

# Shows a command's output only if it fails.
quietly() {
  output=$("$@" 2>&1) || { say "$output"; return 1; }
}

apt_install() {
  [ "$(id -u)" = 0 ] && has apt-get || return 1
  say "Installing $* with apt"
  quietly apt-get update -qq || say 'Going on with the package lists that are there.'
  quietly env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 "$@"
}

install_command() {
  if has apt-get; then echo "sudo apt-get install $*"; else echo "install your system's packages for $*"; fi
}

# conda_node FOLDER VERSION [options of micromamba]
conda_node() {
  has micromamba || fail "Node $2 comes from conda-forge, which needs micromamba on PATH."
  conda_folder=$1 conda_package=nodejs=$2
  shift 2
  micromamba create --quiet --yes --prefix "$conda_folder" --override-channels --channel conda-forge "$@" "$conda_package"
}
