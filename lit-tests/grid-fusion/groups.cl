// Sharing within a work-group gets a barrier, and stages may have their own.
// RUN: %verdicts all %s %t.bc

#define MAP(name, from)                                                                                                \
  KERNEL void name(GLOBAL const int *in, GLOBAL int *out) {                                                            \
    size_t lane = LOCAL_ID(0), size = LOCAL_SIZE(0), first = GROUP_ID(0) * size;                                       \
    out[GLOBAL_ID(0)] = in[from] + 1;                                                                                  \
  }

MAP(copy, first + lane)

// FUSES: F1 = copy(x, t); mirror(t, y) => with barriers between them: 1
// FUSES: F2 = copy(x, t); rotate_left(t, u); mirror(u, y) => with barriers between them: 2
// FUSES: F3 = copy(x, t); copy(x, u); rotate_left(t, y); mirror(u, z) => with barriers between them: 1
// REFUSES: F = copy(x, t); spills(t, y) => 'spills' may read bytes of 't'
// REFUSES: F = copy(x, t); mirror(t, y); temp t => different work-items may touch the same bytes
MAP(mirror, first + size - 1 - lane)
MAP(rotate_left, first + (lane + 1) % size)
MAP(spills, first + size - lane)

// FUSES: F4 = copy(x, t); sum(t, sums); temp t
// FUSES: F5 = sum(x, sums); broadcast(sums, y) => with barriers between them: 1
// REFUSES: F = sum(x, sums); copy(sums, y) => 'copy' may read bytes of 'sums'
KERNEL void sum(GLOBAL const int *in, GLOBAL int *sums) {
  LOCAL int partial[256];
  uint lane = LOCAL_ID(0);
  partial[lane] = in[GLOBAL_ID(0)];
  for (uint reach = LOCAL_SIZE(0) / 2; reach > 0; reach /= 2) {
    BARRIER();
    if (lane < reach)
      partial[lane] += partial[lane + reach];
  }
  if (lane == 0)
    sums[GROUP_ID(0)] = partial[0];
}
MAP(broadcast, GROUP_ID(0))

// The second use of a kernel must wait until the first is done with its local array.
// FUSES: F6 = sum(x, a); sum(y, b) => with barriers between them: 1

// A rotation gives each work-item an element of its own, unless it is shorter than the work-group.
// FUSES: F7 = rotated(x, t, 0); rotated(t, y, 0); temp t
// REFUSES: F = rotated(x, t, 1); rotated(t, y, 1); temp t => different work-items may touch the same bytes
KERNEL void rotated(GLOBAL const int *in, GLOBAL int *out, uint shorter) {
  size_t size = LOCAL_SIZE(0), place = GROUP_ID(0) * size + (LOCAL_ID(0) + 1) % (size - shorter);
  out[place] = in[place] + 1;
}
