// Which calls change, and which stay the C library's.
// DEFINE: %{ir} = clang -I %root/include -O1 -Xclang -disable-llvm-passes -S -emit-llvm %s -o -
// RUN: %{ir} -mavx2 -include kerf/math.h | %opt -passes=kerf-math -S | FileCheck %s
// RUN: %{ir} -mavx2 | %opt -passes='kerf-math<all>' -S | FileCheck %s
// RUN: %{ir} -mavx2 | %opt -passes=kerf-math -S | not grep 'kerf\.expf\|\.math'
// RUN: %{ir} -mavx2 -include kerf/math.h -frounding-math | %opt -passes=kerf-math -S | not grep 'kerf\.expf'
// RUN: %{ir} -include kerf/math.h | %opt -passes=kerf-math -S | FileCheck %s --check-prefix=SSE2
//
// The promise holds in the machine code: no call is left to a scalar function, even for a loop's remainder.
// RUN: %clang -O2 -march=skylake-avx512 -include kerf/math.h -DLAUNCH -S %s -o - | FileCheck %s --check-prefix=CODE \
// RUN:   --implicit-check-not='call{{q?}} expf' --implicit-check-not='call{{q?}} sqrtf'
// CODE: zmm0
// CODE: call{{q?}} _ZGVeN16v_expf
#include <kerf.h>
#include <math.h>

// A function of the program's own is left alone, whatever its name.
float cbrtf(float v) { return v / 3; }

static float bell(float v) { return expf(-powf(v, 2)) + sqrtf(v) + cbrtf(v) + floorf(v); }
KERF_KERNEL(float, bell, float);

#ifdef LAUNCH
void launch(float *data, size_t n) { kerf_map(bell, kerf_1d(n), data, data); }
#else
float direct(float v) { return bell(v); }
#endif

// CHECK-LABEL: define {{.*}} @bell_kerf_body(
// CHECK:         call float @bell.math(
// CHECK-LABEL: define {{.*}} @direct(
// CHECK:         call float @bell(
// CHECK-LABEL: define {{.*}} @bell(
// CHECK:         call float @expf(
// CHECK-LABEL: define {{.*}} @bell.math(
// CHECK:         fmul float %[[V:.*]], %[[V]]
// CHECK:         call float @kerf.expf.256(
// CHECK:         call float @llvm.sqrt.f32(
// CHECK:         call float @cbrtf(
// CHECK:         call float @llvm.floor.f32(
// CHECK-LABEL: define {{.*}} @kerf.expf.256(
// CHECK:         call <8 x float> @_ZGVdN8v_expf(

// SSE2-LABEL: define {{.*}} @bell.math(
// SSE2:         call float @kerf.expf.128(
// SSE2:         call {{.*}}float @kerf.cl._Z7__floorf(
