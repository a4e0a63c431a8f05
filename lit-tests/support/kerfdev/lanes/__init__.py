"""Random kernels with loops of their own, run in vector lanes against the plain loop."""
