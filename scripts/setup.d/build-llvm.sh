# shellcheck shell=bash
# LLVM and clang: the one that LLVM_CONFIG names, or else the newest that the distribution has.

install_llvm() {
  local major
  if [ -n "${LLVM_CONFIG:-}" ] || ! command -v apt-get >/dev/null; then
    return
  fi
  command -v llvm-config-22 >/dev/null || apt_update
  for major in 22 21 20 19; do
    if command -v "llvm-config-$major" >/dev/null || apt-cache show "llvm-$major-dev" >/dev/null 2>&1; then
      apt_install "llvm-$major-dev" "clang-$major" "libomp-$major-dev"
      return
    fi
  done
}

# apt_install_llvm PATTERN...: packages of the selected LLVM, with @ for its version, if that LLVM is Debian's.
apt_install_llvm() {
  if [ "$("$LLVM_CONFIG" --prefix)" = "/usr/lib/llvm-$LLVM_MAJOR" ]; then
    apt_install "${@//@/$LLVM_MAJOR}"
  fi
}

apt_install g++ ca-certificates
install_llvm
use_llvm
