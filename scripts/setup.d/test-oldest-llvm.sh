# shellcheck shell=bash
# The oldest LLVM that kerf supports, beside the selected one. Its libomp and libclc would displace that one's.

if [ -n "$OLDEST_LLVM" ] && apt_has "llvm-$OLDEST_LLVM-dev"; then
  apt_install {llvm,libclang-rt}-"$OLDEST_LLVM"-dev {clang,lld}-"$OLDEST_LLVM" "llvm-$OLDEST_LLVM-tools"
fi
