# shellcheck shell=bash
# CUDA's headers, runtime and tools, for the tests that compile and link real CUDA programs. They need no GPU.

install_cuda() {
  local packages=$KERF_TOOLS/cuda-packages
  echo "kerf: installing the CUDA toolkit from conda-forge" >&2
  # clang includes a header of cuRAND in every CUDA file.
  micromamba create --quiet --yes --prefix "$packages" --override-channels --channel conda-forge \
    cuda-version=12.8 cuda-cccl cuda-crt-dev_linux-64 cuda-cudart-dev cuda-cudart-static cuda-nvcc-tools \
    cuda-nvvm-impl cuda-nvvm-tools libcurand-dev >/dev/null
  # clang and CMake look for the folders of NVIDIA's own installer.
  mkdir -p "$KERF_TOOLS/cuda"
  ln -sfn ../cuda-packages/bin ../cuda-packages/nvvm ../cuda-packages/targets -t "$KERF_TOOLS/cuda"
  ln -sfn targets/x86_64-linux/lib "$KERF_TOOLS/cuda/lib64"
  ln -sfn targets/x86_64-linux/include "$KERF_TOOLS/cuda/include"
}

# clang links CUDA programs through clang-linker-wrapper, which Debian packages apart.
apt_install_llvm clang-tools-@

if [ -e "$KERF_TOOLS/cuda/include/cuda.h" ]; then
  :
elif command -v micromamba >/dev/null; then
  install_cuda
else
  echo "kerf: no CUDA toolkit; to run the tests that need it, install micromamba and run this again" >&2
fi
