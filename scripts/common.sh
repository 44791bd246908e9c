# shellcheck shell=bash
# What every script shares. Sourcing it moves to the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

say() { printf 'mgvision: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    die "there is no sudo; as root, run: $*"
  fi
}

# root_visits FOLDER succeeds for root in another user's folder, as under sudo make install.
root_visits() { ((EUID == 0)) && [[ ! -O $1 ]]; }
