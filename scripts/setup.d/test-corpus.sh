# shellcheck shell=bash
# Third-party OpenCL kernels for the tests. The packages are unpacked, not installed: their dependencies are large.

if [ ! -d "$KERF_TOOLS/corpus/darktable" ]; then
  command -v apt-get >/dev/null || die "the test kernels come from Debian packages, and there is no apt here"
  apt_install python3 xz-utils
  apt_update
  python3 -m kerfdev.corpus.fetch
fi
