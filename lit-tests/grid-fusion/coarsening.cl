// Coarsening runs neighbouring work-items one after another, so they must not depend on each other.
// RUN: %verdicts all %s %t.bc

#define STAGE(name, body)                                                                                              \
  KERNEL void name(GLOBAL const int *in, GLOBAL int *out, int n) {                                                     \
    int i = GLOBAL_ID(0);                                                                                              \
    body;                                                                                                              \
  }

// FUSES: F1 = copy(x, t, n); copy(t, y, n); temp t; coarsen 4 => launch it with 1/4 of the work-groups in dimension 0
STAGE(copy, if (i < n) out[i] = in[i] + 1)

// REFUSES: F = copy(x, t, n); waits(t, y, n); coarsen 4 => a kernel with a barrier
// REFUSES: F = copy(x, t, n); counts(t, y, n); coarsen 4 => a kernel with an atomic or volatile access
STAGE(waits, BARRIER(); out[i] = in[i])
STAGE(counts, ATOMIC_ADD(out, in[i]))

// A wide store would overwrite the elements that a work-item leaves alone.
// REFUSES: F = sparse(x, y, n); coarsen 4 => there is nothing to widen
// REFUSES: F = sometimes(x, y, n); coarsen 4 => there is nothing to widen
STAGE(sparse, out[2 * i] = n)
STAGE(sometimes, if (in[i / 2]) out[i] = n)
