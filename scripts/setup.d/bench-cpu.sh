# shellcheck shell=bash
# Halide and SLEEF, the CPU benchmarks' peers, and one real photograph out of a package of wallpapers.

apt_install libsleef-dev
pip_install halide==21.0.0
if [ ! -f "$KERF_TOOLS/photo.jpg" ] && command -v apt-get >/dev/null; then
  apt_update
  (
    cd "$(mktemp -d)" && apt-get -qq download mate-backgrounds 2>/dev/null &&
      dpkg-deb --fsys-tarfile ./*.deb | tar -xO ./usr/share/backgrounds/mate/nature/Garden.jpg >photo.jpg &&
      mv photo.jpg "$KERF_TOOLS/" && rm -r "$PWD"
  )
fi
