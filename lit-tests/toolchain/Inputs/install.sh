#!/usr/bin/env bash
# The steps of install.test. Only the dependencies' builds are kept from one run to the next.
set -euo pipefail
checkout=$1
inputs=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

export CARGO_TARGET_DIR=$CARGO_TARGET_DIR/install-test
export CARGO_PROFILE_RELEASE_OPT_LEVEL=0 # Halves the time.
unset KERF_PLUGIN PYTHONPATH

mkdir project
cp "$inputs"/{CMakeLists.txt,plans.c,stages.c,stages.h} project
cat project/stages.c project/plans.c | tee project/whole.cpp >project/whole.c

configure() { cmake -S project -B "$@" >/dev/null; }

# install_and_use PREFIX: installs from the folder `source`, and then does without it.
install_and_use() {
  source/scripts/install staged
  rm -rf build used
  mv source used
  mv staged "$1"

  grep -q 'Sun Microsystems' "$1/share/doc/kerf/NOTICE"

  echo 'kernel void k(global int *p) { *p = 1; }' >k.cl
  if [ "$("$1/bin/kerf-clspv" --version | grep -c 'LLVM 22')" = 1 ]; then "$1/bin/kerf-clspv" k.cl -o k.spv; fi

  CC=clang CXX=clang++ configure build -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$scratch/$1" -DWANTED=0.1
  cmake --build build >/dev/null
  eval "clang -O2 $(PKG_CONFIG_PATH="$scratch/$1/lib/pkgconfig" pkg-config --cflags kerf) project/whole.c -o build/plain"
  for program in in_c in_cpp across_files plain; do
    "build/$program" | diff "$inputs/expected.txt" -
  done
}

echo From the archive
rm -rf "$CARGO_TARGET_DIR/package"
cargo package --quiet --no-verify --allow-dirty --locked --manifest-path "$checkout/Cargo.toml"
mkdir source
tar -xf "$CARGO_TARGET_DIR"/package/kerf-*.crate -C source --strip-components=1 --touch
install_and_use prefix

echo From a clone
git clone --quiet "file://$checkout" source
# Like a pull, this leaves the dates of unchanged files alone, so that cargo rebuilds only what differs.
(cd source && find . -name .git -prune -o -print) | while read -r path; do
  if [ -d "used/$path" ] || cmp -s "used/$path" "source/$path"; then touch -r "used/$path" "source/$path"; fi
done
install_and_use "a prefix with spaces"

echo With the wrong compiler
CC=gcc CXX=g++ configure wrong -DCMAKE_PREFIX_PATH="$scratch/prefix" && exit 1
echo Asking for another release
CC=clang CXX=clang++ configure other -DCMAKE_PREFIX_PATH="$scratch/prefix" -DWANTED=0.99 && exit 1
echo Without libclc
KERF_LIBCLC=$scratch/project used/scripts/install lacking && exit 1
echo Without a prefix
"$checkout/scripts/install" && exit 1
echo Finished
