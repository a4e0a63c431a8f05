"""Builds, launches and checks the GPU entry points of element kernels."""
