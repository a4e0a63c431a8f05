# shellcheck shell=bash
# HIP's headers, for the tests that compile launches on a stream. The package is unpacked, not installed: the rest of
# ROCm is large.

if [ ! -e "$KERF_TOOLS/hip/include/hip/hip_runtime.h" ] && command -v apt-get >/dev/null; then
  echo "kerf: unpacking HIP's headers" >&2
  apt_update
  unpacked=$(mktemp -d)
  (cd "$unpacked" && apt-get download -qq libamdhip64-dev && dpkg-deb --extract ./*.deb .)
  mkdir -p "$KERF_TOOLS/hip"
  cp -r "$unpacked/usr/include" "$KERF_TOOLS/hip"
  rm -r "$unpacked"
fi
