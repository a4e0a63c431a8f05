// Each rule of the proof, with an accumulator that just breaks it. On a CPU these run in order, and say why.
// RUN: %clang -O2 -c %s -o %t.o -Rpass=kerf -Rpass-missed=kerf 2>&1 | grep 'remark.*\(in order on\|derived\)' \
// RUN:   | FileCheck %s --implicit-check-not=derived
// RUN: %clang -O0 -c %s -o %t.o -Rpass=kerf -Rpass-missed=kerf 2>&1 | grep 'remark.*\(in order on\|derived\)' \
// RUN:   | FileCheck %s --implicit-check-not=derived

// RUN: %clang -fsanitize=undefined -c %s -o %t.o -Rpass-missed=kerf 2>&1 | FileCheck %s --check-prefix=CHECKS
// CHECKS: 'reversed' runs in order on one thread: with checks for undefined behaviour compiled in:

#include <kerf.h>

typedef struct {
  int a, b, bins[8];
  int *where;
} data;

#define CASE(name, ...)                                                                                                \
  static void add_##name(data *s, int v, uint32_t x) { __VA_ARGS__; }                                                  \
  KERF_REDUCTION(data, name, KERF_ACCUMULATOR(add_##name, int, KERF_X))

CASE(reversed, s->a = v - s->a);
// CHECK: 'reversed' runs in order on one thread: the new value of the field at byte 0 is no sum, {{.*}}give it a combiner
CASE(doubled, s->a += s->a + v);
// CHECK: 'doubled' {{.*}}is no sum
CASE(two_operations, s->a = (s->a + v) ^ x);
// CHECK: 'two_operations' {{.*}}is no sum
CASE(narrowed, s->a = (short)(s->a + v));
// CHECK: 'narrowed' {{.*}}is no sum
CASE(capped, if (s->a < 100) s->a += v);
// CHECK: 'capped' {{.*}}is no sum
CASE(run_length, s->a = v ? s->a + 1 : 0);
// CHECK: 'run_length' {{.*}}is no sum
CASE(prefix_sums, s->a += v, s->b += s->a);
// CHECK: 'prefix_sums' {{.*}}the field at byte 4 depends on the field at byte 0

CASE(other_value, if (v < s->a) s->a = v + 1);
// CHECK: 'other_value' {{.*}}is no sum
CASE(both_ways, if (x & 1 ? v < s->a : v > s->a) s->a = v);
// CHECK: 'both_ways' {{.*}}is no sum
CASE(both_orders, if (v < s->a) s->a = v; if (x < (unsigned)s->a) s->a = x);
// CHECK: 'both_orders' {{.*}}is no sum
CASE(records, if (v < s->a) s->a = v, s->b++);
// CHECK: 'records' {{.*}}not as the payload of a minimum or maximum
CASE(sometimes, if (v < s->a) s->a = v, s->b = v & 1 ? x : s->b);
// CHECK: 'sometimes' {{.*}}not as the payload
CASE(otherwise, if (v < s->a) s->a = v; else if (v > s->b) s->b = v);
// CHECK: 'otherwise' {{.*}}depends on the field at byte 0

// A part would divide by elements that the plain loop never does.
CASE(divides, if (v < s->a) s->a = v, s->b = 100 / v);
// CHECK: 'divides' {{.*}}decides whether it loops, divides, calls or reads memory

CASE(mixed_table, s->bins[v & 7] += 1, s->bins[x & 7] |= 2);
// CHECK: 'mixed_table' {{.*}}the table at byte 8 may be used in two different ways
CASE(reads_table, s->bins[v & 7] += s->bins[3]);
// CHECK: 'reads_table' {{.*}}the table at byte 8 depends on the field at byte 20
CASE(appends, s->bins[s->a++ & 7] = v);
// CHECK: 'appends' {{.*}}it picks a place in the data by what the data holds
CASE(unbounded, ((int *)s)[v] += 1, s->b *= v);
// CHECK: 'unbounded' {{.*}}may be used in two different ways
CASE(other_entry, if (v < s->bins[x & 3]) s->bins[x & 3] = v, s->bins[4 + (v & 3)] = x);
// CHECK: 'other_entry' runs in order

// Where the two indices are equal, the second store undoes the first.
CASE(stale, int i = s->bins[v & 7], j = s->bins[x & 7]; if (v > i) s->bins[v & 7] = v; if (-v > j) s->bins[x & 7] = -v);
// CHECK: 'stale' runs in order

int calls;
_Thread_local int scale;
void elsewhere(int *sum, int v);
int unknown(int v);
int look_at(const data *s) __attribute__((pure));
CASE(counts_calls, s->a += v, ++calls);
// CHECK: 'counts_calls' {{.*}}it may write the global 'calls'
CASE(per_thread, s->a += v * scale);
// CHECK: 'per_thread' {{.*}}it reads the global 'scale', which each thread has a copy of
CASE(unseen, s->a += unknown(v));
// CHECK: 'unseen' {{.*}}it may write unknown memory in a call to 'unknown'
CASE(passes, s->a += look_at(s));
// CHECK: 'passes' {{.*}}it passes the data to 'look_at'
CASE(keeps, s->where = &s->a, s->a += v);
// CHECK: 'keeps' {{.*}}it keeps the address of the data
CASE(atomic, __atomic_fetch_add(&s->a, v, __ATOMIC_RELAXED));
// CHECK: 'atomic' {{.*}}it has a volatile or atomic access

// `||` makes 1 of 5, which a part that saw nothing cannot tell.
static void five(int *any) { *any = 5; }
static void add_any(int *any, int v) { *any = *any || v; }
KERF_REDUCTION(int, no_flag, KERF_ACCUMULATOR(add_any, int), KERF_INITIALIZER(five));
// CHECK: 'no_flag' {{.*}}is no sum

// Each part would get another threshold.
static void draw(data *s) { s->b = ++calls; }
static void add_above(data *s, int v) { s->a += v > s->b; }
KERF_REDUCTION(data, drawn, KERF_ACCUMULATOR(add_above, int), KERF_INITIALIZER(draw));
// CHECK: 'drawn' {{.*}}in its initializer: it may write the global 'calls'
