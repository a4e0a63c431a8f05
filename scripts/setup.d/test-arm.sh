# shellcheck shell=bash
# Runs the Arm forms of the generated loops.

apt_install qemu-user libc6-dev-arm64-cross libgcc-12-dev-arm64-cross
