"""Measures the error of the math functions in element kernels."""
