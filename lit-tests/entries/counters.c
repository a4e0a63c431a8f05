// Atomics are only for tables whose updates commute exactly. Each near miss gets the tree instead.
// RUN: %clang --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx78 -ffreestanding -nogpulib -O1 \
// RUN:   -Rpass=kerf -S -emit-llvm %s -o %t.ll 2>&1 | FileCheck %s
#include <kerf.h>

#define TABLE(name, type, update)                                                                                      \
  typedef struct {                                                                                                     \
    type at[64];                                                                                                       \
  } name##_table;                                                                                                      \
  static void name##_add(name##_table *table, uint8_t v) {                                                             \
    type *h = table->at;                                                                                               \
    update;                                                                                                            \
  }                                                                                                                    \
  static void name##_join(name##_table *table, const name##_table *other) {}                                           \
  KERF_REDUCTION(name##_table, name, KERF_ACCUMULATOR(name##_add, uint8_t), KERF_COMBINER(name##_join))

TABLE(adds, uint32_t, h[v & 63] += v);
TABLE(two_wide, uint64_t, (++h[v & 63], ++h[v >> 2]));
TABLE(guarded, uint32_t, if (v < 64) h[v] ^= 5);
TABLE(highest, uint32_t, h[v & 63] = __builtin_elementwise_max(h[v & 63], (uint32_t)v));
// CHECK: 'adds' counts with atomics
// CHECK: 'two_wide' counts with atomics
// CHECK: 'guarded' counts with atomics
// CHECK: 'highest' counts with atomics

TABLE(rounds, float, h[v & 63] += v);
TABLE(narrow, uint16_t, ++h[v & 63]);
TABLE(mixed, uint32_t, (++h[v & 31], h[32 + (v >> 3)] |= v));
TABLE(saturates, uint32_t, if (h[v & 63] < 9)++ h[v & 63]);
TABLE(moves, uint32_t, h[v & 63] = h[v >> 2] + 1);
TABLE(depends, uint32_t, h[v & 63] += h[v >> 2]);
TABLE(overwrites, uint32_t, (++h[v & 63], h[v >> 2] = 1));
TABLE(crossed, uint32_t, uint32_t a = h[v & 63]; uint32_t b = h[v >> 2]; h[v & 63] = a + 1; h[v >> 2] = b + 1);
// CHECK: 'rounds' reduces by shuffles
// CHECK: 'narrow' reduces by shuffles
// CHECK: 'mixed' reduces by shuffles
// CHECK: 'saturates' reduces by shuffles
// CHECK: 'moves' reduces by shuffles
// CHECK: 'depends' reduces by shuffles
// CHECK: 'overwrites' reduces by shuffles
// CHECK: 'crossed' reduces by shuffles
