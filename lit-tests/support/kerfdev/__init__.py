"""Support code for kerf's tests and benchmarks."""
