# shellcheck shell=bash
# The photo example's picture decoder.

apt_install libstb-dev
