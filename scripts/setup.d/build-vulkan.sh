# shellcheck shell=bash
# The build embeds libclc's math functions. Debian's versions of libclc exclude each other, so one that is there stays.

[ "${KERF_LIBCLC:-}" = none ] || [ -e "${KERF_LIBCLC:-/usr/lib/clc}/nvptx64--.bc" ] || apt_install_llvm libclc-@
