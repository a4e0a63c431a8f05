# shellcheck shell=bash
# Sourced by the other scripts: where things are, and how to install what is missing.

KERF_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Absolute, since the scripts change folder.
[[ ${CARGO_TARGET_DIR:-/} = /* ]] || CARGO_TARGET_DIR=$PWD/$CARGO_TARGET_DIR
KERF_TARGET=${CARGO_TARGET_DIR:-$KERF_ROOT/target}
KERF_TOOLS=${KERF_TOOLS:-$KERF_TARGET/tools}
# Unless the user chooses an LLVM, the tests cover this one as well as the newest.
if [ -z "${LLVM_CONFIG:-}" ]; then OLDEST_LLVM=19; else OLDEST_LLVM=; fi
export KERF_ROOT KERF_TOOLS OLDEST_LLVM
export PYTHONPATH=$KERF_ROOT/lit-tests/support:$KERF_ROOT/scripts${PYTHONPATH:+:$PYTHONPATH}
export PATH=$KERF_TOOLS/venv/bin:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

die() {
  echo "kerf: $*" >&2
  exit 1
}

# Selects an LLVM (see find-llvm-config) and puts its tools first on PATH.
use_llvm() {
  LLVM_CONFIG=$("$KERF_ROOT/scripts/llvm-plugin-adapter/find-llvm-config") || exit
  LLVM_MAJOR=$("$LLVM_CONFIG" --version | cut -d. -f1)
  PATH=$("$LLVM_CONFIG" --bindir):$PATH
  export LLVM_CONFIG LLVM_MAJOR
}

# kerf_cargo COMMAND [ARGUMENT...]: cargo, with the feature that matches the selected LLVM. It builds in KERF_TARGET
# even if the user's cargo configuration names another folder.
kerf_cargo() {
  command -v cargo >/dev/null || die "found no cargo; run scripts/setup, or install Rust"
  (cd "$KERF_ROOT" && CARGO_TARGET_DIR=$KERF_TARGET cargo "$1" --no-default-features --features "llvm$LLVM_MAJOR" "${@:2}")
}

# build_plugin [release|debug]: builds the library and names it in KERF_PLUGIN.
build_plugin() {
  local profile=${1:-release}
  kerf_cargo build --quiet --profile "${profile/debug/dev}"
  export KERF_PLUGIN=$KERF_TARGET/$profile/libkerf.so
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_update() {
  [ -n "${apt_updated:-}" ] || as_root apt-get -qq -o DPkg::Lock::Timeout=600 update
  apt_updated=yes
}

# Whether the package is installed or could be.
apt_has() {
  command -v apt-get >/dev/null || return
  apt-cache show "$1" >/dev/null 2>&1 || { apt_update && apt-cache show "$1" >/dev/null 2>&1; }
}

apt_install() {
  if ! command -v apt-get >/dev/null; then
    echo "kerf: no apt here; install your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "kerf: installing ${missing[*]}" >&2
  apt_update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=600 \
    --no-install-recommends install "${missing[@]}" >/dev/null
}

# Installs into the project's own virtual environment, once per requirement.
pip_install() {
  local venv=$KERF_TOOLS/venv requirement
  if [ ! -x "$venv/bin/pip" ]; then
    apt_install python3 python3-venv
    python3 -m venv "$venv"
  fi
  for requirement in "$@"; do
    grep -qsxF "$requirement" "$venv/installed" && continue
    "$venv/bin/pip" install --quiet --disable-pip-version-check "$requirement"
    echo "$requirement" >>"$venv/installed"
  done
}
