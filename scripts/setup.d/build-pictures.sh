# shellcheck shell=bash
# The picture decoder of the photo example.

apt_install libstb-dev
