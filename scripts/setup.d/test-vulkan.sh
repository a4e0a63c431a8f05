# shellcheck shell=bash
# lavapipe, spirv-val, the example host, and PoCL to compare images with.
# Older validators accept bad barriers, and older lavapipe miscompiles
# nested loops, so the distribution's are taken only if they are recent.

# apt_offers PACKAGE VERSION: whether apt has that version or a later one.
apt_offers() {
  local candidate
  candidate=$(apt-cache policy "$1" 2>/dev/null | sed -n 's/^ *Candidate: \([0-9].*\)/\1/p')
  [ -n "$candidate" ] && dpkg --compare-versions "$candidate" ge "$2"
}

apt_install libvulkan1 pocl-opencl-icd ocl-icd-libopencl1
if [ -x "$KERF_TOOLS/vulkan/bin/spirv-val" ]; then
  :
elif apt_offers mesa-vulkan-drivers 26 && apt_offers spirv-tools 2026; then
  apt_install mesa-vulkan-drivers spirv-tools
elif command -v micromamba >/dev/null; then
  echo "kerf: installing lavapipe and spirv-val from conda-forge" >&2
  micromamba create --quiet --yes --prefix "$KERF_TOOLS/vulkan" --override-channels --channel conda-forge \
    'mesa-lavapipe>=26' 'spirv-tools>=2026' >/dev/null
else
  echo "kerf: no recent lavapipe and spirv-val; to run the Vulkan tests, install micromamba and run this again" >&2
fi

cargo build --quiet --locked --manifest-path "$KERF_ROOT/examples/vulkan-host/Cargo.toml" \
  --target-dir "$KERF_TOOLS/vulkan-host"
