# shellcheck shell=bash
# Intel's offline compiler, whose promotion rate the benchmark prints beside kerf's. It needs no GPU.
apt_install intel-opencl-icd
