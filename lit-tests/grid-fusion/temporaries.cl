// A temporary goes only if each work-item is sure to read what it wrote itself.
// RUN: %verdicts all %s %t.bc

#define ARGUMENTS GLOBAL const int *in, GLOBAL int *out, int n
#define STAGE(name, body)                                                                                              \
  KERNEL void name(ARGUMENTS) {                                                                                        \
    long i = GLOBAL_ID(0);                                                                                             \
    if (i < n) {                                                                                                       \
      body;                                                                                                            \
    }                                                                                                                  \
  }
#define LOOP(name, body, after)                                                                                        \
  KERNEL void name(ARGUMENTS) {                                                                                        \
    int sum = 0;                                                                                                       \
    for (int i = GLOBAL_ID(0); i < n; i += GLOBAL_SIZE(0)) {                                                           \
      body;                                                                                                            \
    }                                                                                                                  \
    after;                                                                                                             \
  }

STAGE(copy, out[i] = in[i] + 1)

// REFUSES: F = copy(t, y, n); copy(x, t, n); temp t => 't' cannot be a temporary: it may be read before it is written
// REFUSES: F = copy(x, t, n); copy(t, y, m); temp t => it may be read before it is written
// REFUSES: F = sometimes(x, t, n); copy(t, y, n); temp t => it may be read before it is written
// FUSES: F1 = either(x, t, n); copy(t, y, n); temp t
// FUSES: F2 = copy(x, t, n); sometimes(x, t, n); copy(t, y, n); temp t
STAGE(sometimes, if (in[i] > 0) out[i] = 1)
STAGE(either, if (in[i] > 0) out[i] = 1; else out[i] = in[n + i])

// REFUSES: F = accumulate(x, t, n); copy(t, y, n); temp t => it may be read before it is written
// FUSES: F3 = copy(x, t, n); accumulate(x, t, n); copy(t, y, n); temp t
STAGE(accumulate, out[i] += in[i])

// Every byte counts.
// REFUSES: F = low_half(x, t, n); copy(t, y, n); temp t => it may be read before it is written
// FUSES: F4 = low_half(x, t, n); high_half(x, t, n); copy(t, y, n); temp t => fused 3 stages
STAGE(low_half, ((GLOBAL short *)out)[2 * i] = in[i])
STAGE(high_half, ((GLOBAL short *)out)[2 * i + 1] = in[i])

// REFUSES: F = copy(x, t, n); takes_address(t, y, n); temp t => compares, converts or passes on its address
// FUSES: F5 = copy(x, t, n); optional(t, y, n); temp t
// FUSES: F6 = optional(null, y, n); copy(y, z, n)
STAGE(takes_address, out[i] = (size_t)in)
STAGE(optional, out[i] = in ? in[i] : 0)

// Grid-stride loops are merged, unless that reorders other accesses.
// FUSES: F7 = strides(x, t, n); strides(t, u, n); sums(u, y, n); temp t, u => fused 3 stages
// REFUSES: F = strides(x, t, n); strides(t, y, m); temp t => it may be read before it is written
// REFUSES: F = breaks(x, t, n); strides(t, y, n); temp t => it may be read before it is written
// REFUSES: F = strides(x, t, n); sums(x, y, n); strides(t, y, n); temp t => that would change the order of these accesses
// FUSES: F8 = strides(x, t, n); sums(x, y, n); strides(t, y, n) => fused 3 stages
// REFUSES: F = strides(x, t, n); waits(t, y, n); temp t => that of 'waits' synchronises work-items
LOOP(strides, out[i] = in[i] + 1, )
LOOP(sums, sum += in[i], out[GLOBAL_ID(0)] = sum)
LOOP(breaks, out[i] = 1; if (in[i] < 0) break, )
LOOP(waits, out[i] = in[i]; BARRIER(), )

// RUN: not %clang -target spirv64 -include %S/Inputs/dialects.h -O0 -c -emit-llvm %s -o %t.bc -mllvm -kerf-passes=kerf-fuse \
// RUN:   -mllvm -kerf-plan='F = strides(x, t, n); repeats(t, y, n); temp t' 2>&1 | FileCheck %s
// CHECK: that of 'repeats' may start over
KERNEL void repeats(ARGUMENTS) {
  volatile int rounds = 3;
  if (rounds > n)
    goto middle;
top:
  for (int i = GLOBAL_ID(0); i < n; i += GLOBAL_SIZE(0))
    out[i] += in[i];
middle:
  if (--rounds)
    goto top;
}
