# shellcheck shell=bash
# Halide, the CPU benchmark's peer, and one real photograph out of a package of wallpapers.

pip_install halide==21.0.0
if [ ! -f "$KERF_TOOLS/photo.jpg" ] && command -v apt-get >/dev/null; then
  apt_update
  (
    cd "$(mktemp -d)" && apt-get -qq download mate-backgrounds 2>/dev/null &&
      dpkg-deb --fsys-tarfile ./*.deb | tar -xO ./usr/share/backgrounds/mate/nature/Garden.jpg >photo.jpg &&
      mv photo.jpg "$KERF_TOOLS/" && rm -r "$PWD"
  )
fi
