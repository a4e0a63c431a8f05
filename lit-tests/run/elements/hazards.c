// Kernels that a careless tuned loop would get wrong.
// RUN: echo 'struct { int count, items[1001]; } table;' | clang -x c -c - -o %t.table.o
// RUN: %clang -O2 %s %t.table.o -o %t && %t | FileCheck %s
// RUN: %clang -O2 -fsanitize=kcfi %s %t.table.o -o %t && %t | FileCheck %s
// CHECK: chained 1000, pinned 1000

#include <kerf.h>

// Its declared size ends before the items, which are the output.
extern struct table {
  int count, items[];
} table;

static int next(uint32_t x) { return table.items[x] + 1; }
KERF_KERNEL(int, next, KERF_X);

// It points into itself, so it cannot be moved into lanes.
typedef struct {
  int sum, *latest;
} pinned;

static void start(pinned *p) { p->latest = &p->sum; }
static void add(pinned *p, int v) { p->sum = *p->latest + v; }
static void join(pinned *p, const pinned *other) { p->sum += other->sum; }
KERF_REDUCTION(pinned, total, KERF_ACCUMULATOR(add, int), KERF_INITIALIZER(start), KERF_COMBINER(join));

int main(void) {
  int ones[1000];
  for (int i = 0; i < 1000; ++i)
    ones[i] = 1;
  pinned result;
  kerf_map(next, kerf_1d(1000), table.items + 1);
  kerf_reduce(total, kerf_1d(1000), &result, ones);
  printf("chained %d, pinned %d\n", table.items[1000], result.sum);
}
