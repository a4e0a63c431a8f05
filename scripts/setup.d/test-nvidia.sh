# shellcheck shell=bash
# NVIDIA's assembler and disassembler, for the tests that read machine code. They need no GPU.

pip_install nvidia-cuda-nvcc-cu12==12.8.93 nvidia-cuda-nvdisasm==13.2.86
