# shellcheck shell=bash
# The photo example's picture decoder and JSON reader.

apt_install libcjson-dev libstb-dev
