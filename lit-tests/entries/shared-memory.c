// The copies of a table fill the 32 KiB that the smallest GPUs have, so nothing else may take any.
// RUN: %clang --target=amdgcn-amd-amdhsa -mcpu=gfx600 -ffreestanding -nogpulib -O2 -S %s -o - | FileCheck %s
// CHECK-COUNT-2: LDSByteSize: 32768 bytes

#include <kerf.h>

typedef struct {
  uint32_t bins[256];
} levels;
static void count_level(levels *h, uint8_t v) { h->bins[v]++; }
KERF_REDUCTION(levels, of_bytes, KERF_ACCUMULATOR(count_level, uint8_t));

typedef struct {
  uint64_t bins[4096];
} depths;
static void count_depth(depths *h, uint16_t v) { h->bins[v >> 4]++; }
KERF_REDUCTION(depths, of_words, KERF_ACCUMULATOR(count_depth, uint16_t));
