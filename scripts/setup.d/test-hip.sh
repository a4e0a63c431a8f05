# shellcheck shell=bash
# HIP's headers, for the tests that compile launches on a stream. Nothing else of ROCm is needed.

if [ -e "$KERF_TOOLS/hip/include/hip/hip_runtime.h" ]; then
  :
elif command -v micromamba >/dev/null; then
  echo "kerf: installing HIP's headers from conda-forge" >&2
  micromamba create --quiet --yes --no-deps --prefix "$KERF_TOOLS/hip" --override-channels --channel conda-forge \
    hip-runtime-amd=6.3 >/dev/null
else
  echo "kerf: no HIP headers; to run the tests that need them, install micromamba and run this again" >&2
fi
