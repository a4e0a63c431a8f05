"""Checks on an NVIDIA GPU that fused grid kernels round as their stages do."""
