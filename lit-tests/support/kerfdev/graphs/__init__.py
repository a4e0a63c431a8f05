"""Random graphs of kernels with windows."""
