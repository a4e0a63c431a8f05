// DEFINE: %{nvptx} = --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx78
// DEFINE: %{compile} = %clang -ffreestanding -nogpulib -O1 -gline-tables-only -S %s -o %t.s
// DEFINE: %{entry} = fine
// DEFINE: %{one} = %{compile} %{nvptx} -mllvm '-kerf-passes=kerf-nvptx<entries=%{entry}>'
// DEFINE: %{refused} = not %{one} 2>&1 | FileCheck %s --implicit-check-not=error: --check-prefix
// RUN: %{one}
#include <kerf.h>

static float fine(float v) { return __builtin_sqrtf(v); }
KERF_KERNEL(float, fine, float);

// REDEFINE: %{entry} = finer
// RUN: %{refused} UNKNOWN
// UNKNOWN: error: {{.*}}entries= lists 'finer', which is not an element kernel or a reduction

int rand(void);
static float noise(void) { return rand(); }
// CHAIN: refusals.c:[[@LINE-1]]:{{.*}} error: {{.*}}'noisy' cannot run on a GPU: by way of noisy -> dither -> noise -> rand, it calls a function that the GPU lacks
static float dither(float v) { return v + noise(); }
KERF_KERNEL(float, dither, float);
KERF_FUSE(noisy, fine, dither);
// REDEFINE: %{entry} = noisy
// RUN: %{refused} CHAIN

float tgammaf(float);
static float factorial(float v) { return tgammaf(v + 1); }
KERF_KERNEL(float, factorial, float);
// REDEFINE: %{entry} = factorial
// RUN: %{refused} MATH
// MATH: error: {{.*}}by way of factorial -> tgammaf, it calls a function that the GPU lacks

static float (*const sources[])(void) = {noise, noise};
static float indirect(int v) { return sources[v & 1](); }
KERF_KERNEL(float, indirect, int);
// REDEFINE: %{entry} = indirect
// RUN: %{refused} TABLE
// TABLE: error: {{.*}}by way of indirect -> sources -> noise -> rand

static float from_long(__int128 v) { return v; }
KERF_KERNEL(float, from_long, __int128);
// REDEFINE: %{entry} = from_long
// RUN: %{refused} LONG
// LONG: error: {{.*}}it needs a conversion between a float and a 128-bit integer

static int late[4];
__attribute__((constructor)) static void fill_late(void) { late[1] = 1; }
static int read_late(int v) { return late[v & 3]; }
KERF_KERNEL(int, read_late, int);
// REDEFINE: %{entry} = read_late
// RUN: %{refused} START
// START: error: {{.*}}by way of read_late -> late, it uses a variable that start-up code sets

typedef struct {
  float at[1025];
} large;

static void add_large(large *all, uint8_t v) { all->at[v] += 1; }
static void join_large(large *all, const large *other) {}
KERF_REDUCTION(large, oversized, KERF_ACCUMULATOR(add_large, uint8_t), KERF_COMBINER(join_large));
// REDEFINE: %{entry} = oversized
// RUN: %{refused} LARGE
// LARGE: error: {{.*}}'oversized' cannot run on a GPU: its accumulator has 4100 bytes, and the limit is 4096

static float look_up(uint8_t v, const large *table) { return table->at[v]; }
KERF_KERNEL(float, look_up, uint8_t, KERF_PARAMS(large));
// REDEFINE: %{entry} = look_up
// RUN: %{refused} PARAMETERS
// PARAMETERS: error: {{.*}}its parameters have 4100 bytes, and the limit is 3840

typedef struct {
  int sum, *latest;
} pinned;

static int tally(int v, const pinned *k) { return ((pinned *)k)->sum += v; }
KERF_KERNEL(int, tally, int, KERF_PARAMS(pinned));
// REDEFINE: %{entry} = tally
// RUN: %{refused} WRITES
// WRITES: error: {{.*}}it writes to its parameters

static void add_pinned(pinned *p, int v) { p->sum += v, p->latest = &p->sum; }
static void join_pinned(pinned *p, const pinned *other) { p->sum += other->sum; }
KERF_REDUCTION(pinned, inward, KERF_ACCUMULATOR(add_pinned, int), KERF_COMBINER(join_pinned));
// REDEFINE: %{entry} = inward
// RUN: %{refused} PINNED
// PINNED: error: {{.*}}its accumulator's address is kept

int total;
static void add(int *sum, int v) { *sum += v; }
KERF_REDUCTION(int, total, KERF_ACCUMULATOR(add, int));
// REDEFINE: %{entry} = total
// RUN: %{refused} TAKEN
// TAKEN: error: {{.*}}'total' cannot run on a GPU: its entry point's name is taken

// RUN: not %clang -fno-math-errno -mllvm -kerf-passes=kerf-fuse,kerf-entries -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix CPU
// CPU: is not an NVIDIA or AMD GPU; compile for nvptx64 or amdgcn
