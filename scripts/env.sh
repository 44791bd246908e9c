# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
deps=$PWD/.deps # programs and headers that set-up fetches
export PATH=$PATH:/usr/local/go/bin:$deps/lint/bin

# Position-independent code is what the plugin needs. Asking for it everywhere lets the plugin, the
# tool, the tests and the linters share one compilation of go-gst, which takes minutes.
export GOFLAGS="-buildmode=pie -buildvcs=false ${GOFLAGS:-}"

say() { printf 'mgvision: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}
