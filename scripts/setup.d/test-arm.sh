# shellcheck shell=bash
# Runs the Arm forms of the generated loops.

apt_install qemu-user
