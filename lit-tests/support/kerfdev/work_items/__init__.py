"""Checking the work-item functions: launch ranges, a kernel that reports every value, and a host for NVIDIA GPUs."""
