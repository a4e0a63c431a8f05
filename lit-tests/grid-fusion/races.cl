// Each kind of sharing between work-items is refused, and its harmless twin is not.
// RUN: %verdicts all %s %t.bc

#define MAP(name, from, to)                                                                                            \
  KERNEL void name(GLOBAL const int *in, GLOBAL int *out, GLOBAL const int *table, int n) {                            \
    int i = GLOBAL_ID(0);                                                                                              \
    if (i < n)                                                                                                         \
      out[to] = in[from] + 1;                                                                                          \
  }

MAP(copy, i, i)

// REFUSES: F = copy(x, t, d, n); from_next(t, y, d, n)
//   => 'from_next' may read bytes of 't' that another work-item writes in 'copy'
// FUSES: F1 = to_next(x, t, d, n); from_next(t, y, d, n); temp t
// FUSES: F2 = from_next(x, t, d, n); copy(t, y, d, n); temp t
MAP(from_next, i + 1, i)
MAP(to_next, i, i + 1)

// REFUSES: F = copy(x, t, d, n); from_end(t, y, d, n) => 'from_end' may read bytes of 't'
// FUSES: F3 = to_end(x, t, d, n); from_end(t, y, d, n); temp t
MAP(from_end, n - 1 - i, i)
MAP(to_end, i, n - 1 - i)

// REFUSES: F = copy(x, t, d, n); gather(t, y, d, n) => 'gather' may read bytes of 't'
// REFUSES: F = scatter(x, t, d, n); gather(t, y, d, n) => 'gather' may read bytes of 't'
// FUSES: F4 = copy(x, t, d, n); gather(x, y, t, n); temp t
MAP(gather, table[i], i)
MAP(scatter, i, table[i])

// Write after read, and write after write.
// REFUSES: F = from_next(x, y, d, n); copy(y, x, d, n)
//   => 'copy' may overwrite bytes of 'x' that another work-item reads in 'from_next'
// REFUSES: F = copy(x, y, d, n); to_next(x, y, d, n)
//   => 'to_next' may overwrite bytes of 'y' that another work-item writes in 'copy'
// FUSES: F5 = copy(x, y, d, n); copy(y, x, d, n)

// Bytes count, not indices.
// REFUSES: F = copy(x, t, d, n); widen(t, y, n) => 'widen' may read bytes of 't'
// FUSES: F6 = pairs(x, t, n); widen(t, y, n); temp t => fused 2 stages
KERNEL void widen(GLOBAL const long *in, GLOBAL long *out, int n) {
  int i = GLOBAL_ID(0);
  if (i < n)
    out[i] = in[i];
}
KERNEL void pairs(GLOBAL const int *in, GLOBAL int *out, int n) {
  long i = GLOBAL_ID(0);
  if (i < n)
    out[2 * i] = out[2 * i + 1] = in[i];
}

// An index that wraps makes work-items meet, although both stages spell it alike.
// REFUSES: F = to_wrapped(x, t, d, n); from_wrapped(t, y, d, n) => 'from_wrapped' may read bytes of 't'
MAP(to_wrapped, i, (ushort)i)
MAP(from_wrapped, (ushort)i, i)

// REFUSES: F = count(x, bins); copy(bins, y, d, n) => share 'bins' through atomic or volatile accesses
// FUSES: F7 = copy(x, t, d, n); count(t, bins)
KERNEL void count(GLOBAL const int *in, GLOBAL int *bins) { ATOMIC_ADD(bins + in[GLOBAL_ID(0)], 1); }

// REFUSES: F = copy(x, t, d, n); calls_out(y) => in 'calls_out': the call of 'unknown' has effects that kerf does not know
// FUSES: F8 = copy(x, t, d, n); calls_const(t)
DEVICE int unknown(int);
DEVICE int constant_function(int) __attribute__((const));
KERNEL void calls_out(GLOBAL int *out) { out[GLOBAL_ID(0)] = unknown(1); }
KERNEL void calls_const(GLOBAL int *out) { out[GLOBAL_ID(0)] = constant_function(1); }

// REFUSES: F = copy(x, t, d, n); follows(p) => may touch any buffer; pass the buffer as an argument
KERNEL void follows(GLOBAL const size_t *addresses) { *(GLOBAL int *)addresses[GLOBAL_ID(0)] = 0; }
