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
