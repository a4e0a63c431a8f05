# shellcheck shell=bash
# A Rust toolchain at least as new as Cargo.toml asks for.

has_recent_rust() {
  local wanted found
  wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$KERF_ROOT/Cargo.toml")
  found=$(rustc --version 2>/dev/null | cut -d' ' -f2) && command -v cargo >/dev/null &&
    printf '%s\n' "$wanted" "$found" | sort --check=quiet --version-sort
}

if ! has_recent_rust && command -v apt-get >/dev/null; then
  apt_update
  if command -v rustup >/dev/null; then
    rustup update stable
  elif apt-cache show rustc-web >/dev/null 2>&1; then
    apt_install rustc-web cargo-web rustfmt-web rust-web-clippy
  else
    apt_install rustup
    rustup default stable
  fi
fi
has_recent_rust || die "kerf needs a newer Rust (see rust-version in Cargo.toml); https://rustup.rs has one"
