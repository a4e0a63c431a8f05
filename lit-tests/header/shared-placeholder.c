// A generated function replaces its placeholder, so no two marks may have the same one.
// RUN: %clang -O1 -S -emit-llvm -mllvm -kerf-passes= %s -o %t.ll
// RUN: %opt -passes=kerf-cpu -disable-output %t.ll
// DEFINE: %{refuses} = not %opt -passes=kerf-cpu -disable-output 2>&1 | FileCheck %s --check-prefix

// RUN: sed '/^@twice_kerf_mark/s/@twice_kerf_expand/@next_kerf_expand/' %t.ll | %{refuses} LOOP
// RUN: sed '/^@both_kerf_mark/s/@both_kerf_expand/@next_kerf_expand/' %t.ll | %{refuses} LOOP
// LOOP: error: {{.*}}the placeholder 'next_kerf_expand' stands for two things, so a mark is damaged; recompile it
// RUN: sed '/^@sum_kerf_mark/s/@sum_kerf_combine/@total_kerf_combine/' %t.ll | %{refuses} COMBINER
// COMBINER: error: {{.*}}the placeholder 'total_kerf_combine' stands for two things

#include <kerf.h>

static int next(int v) { return v + 1; }
static int twice(int v) { return v * 2; }
static void add(int *data, int v) { *data += v; }

KERF_KERNEL(int, next, int);
KERF_KERNEL(int, twice, int);
KERF_REDUCTION(int, total, KERF_ACCUMULATOR(add, int));
KERF_REDUCTION(int, sum, KERF_ACCUMULATOR(add, int));
KERF_FUSE(both, next, twice);
