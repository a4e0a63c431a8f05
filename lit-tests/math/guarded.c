// A call behind a guard is made only when some lane needs it, and a sum over neighbouring bytes is left to LLVM.
// RUN: %clang --target=x86_64-linux-gnu -march=skylake-avx512 -O2 -S -emit-llvm %s -o - -Rpass-missed=kerf 2>%t \
// RUN:   | FileCheck %s
// RUN: FileCheck --check-prefix=REMARK %s < %t
#include <kerf.h>
#include <kerf/math.h>

// CHECK:      [[ANY:%.*]] = icmp eq i16 {{.*}}, 0
// CHECK-NEXT: br i1 [[ANY]]
// CHECK:      call {{.*}} @_ZGVeN16vv_powf
static float knee(float v) { return v < 1 ? v : powf(v, 0.45f); }
KERF_KERNEL(float, knee, float);
void compress(float *v, size_t n) { kerf_map(knee, kerf_1d(n), v, v); }

typedef struct {
  const uint8_t *restrict text, *restrict pattern;
  int length;
} search;

// REMARK: 'distance' {{.*}}would cost more in vector lanes
static int distance(uint32_t at, const search *s) {
  int sum = 0;
  for (int i = 0; i < s->length; ++i)
    sum += abs(s->text[at + i] - s->pattern[i]);
  return sum;
}
KERF_KERNEL(int, distance, uint32_t, KERF_PARAMS(search));
