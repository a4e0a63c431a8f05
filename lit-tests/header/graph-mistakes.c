// Each mistake in a window or a graph is a compile error that names the step, or the kernel.
// RUN: rm -rf %t && split-file %s %t
// DEFINE: %{compile} = %clang -c -o %t/out.o -include %t/kernels.h
// RUN: %{compile} -Wall -Wextra -Werror %t/right.c && %{compile} -Wall -Wextra -Werror -x c++ %t/right.c
// RUN: not %{compile} %t/type.c 2>&1 | FileCheck %t/type.c
// RUN: not %{compile} %t/unknown.c 2>&1 | FileCheck %t/unknown.c
// RUN: not %{compile} %t/repeated.c 2>&1 | FileCheck %t/repeated.c
// RUN: not %{compile} %t/cycle.c 2>&1 | FileCheck %t/cycle.c
// RUN: not %{compile} %t/sizes.c 2>&1 | FileCheck %t/sizes.c
// RUN: not %{compile} -O0 %t/index.c 2>&1 | FileCheck %t/index.c
// RUN: not %{compile} -O2 %t/index.c 2>&1 | FileCheck %t/index.c
// RUN: not %{compile} %t/writes.c 2>&1 | FileCheck %t/writes.c
// RUN: not %{compile} %t/launch.c 2>&1 | FileCheck %t/launch.c

//--- kernels.h
#include <kerf.h>
static float corners(const float w[3][3]) { return w[0][0] + w[2][2]; }
static float mix(float a, float b) { return a + b; }
static int rounded(float v) { return (int)v; }
KERF_KERNEL(float, corners, KERF_WINDOW(float, 3, 3));
KERF_KERNEL(float, mix, float, float);
KERF_KERNEL(int, rounded, float);

//--- right.c
static float widest(const float w[63][63]) { return w[0][62] + w[62][0]; }
KERF_KERNEL(float, widest, KERF_WINDOW(float, 63, 63, KERF_WRAP));
KERF_GRAPH(g, KERF_OUTPUT(b, c), KERF_STEP(b, mix, a, in), KERF_STEP(a, widest, in), KERF_STEP(c, rounded, a),
           KERF_INPUT(float, in));
void run(float *b, int *c, const float *in) { kerf_map(g, kerf_2d(4, 4), b, c, in); }

//--- type.c
KERF_GRAPH(g, KERF_INPUT(float, in), KERF_STEP(a, rounded, in), KERF_STEP(b, corners, a), KERF_OUTPUT(b));
// CHECK: error: {{.*}}step {{.*}}b{{.*}}'corners'

//--- unknown.c
KERF_GRAPH(g, KERF_INPUT(float, in), KERF_STEP(a, mix, in, typo), KERF_OUTPUT(a));
// CHECK: error: {{.*}}typo

//--- repeated.c
KERF_GRAPH(g, KERF_INPUT(float, in), KERF_STEP(twice, corners, in), KERF_STEP(twice, corners, in), KERF_OUTPUT(twice));
// CHECK: error: {{.*}}twice

//--- cycle.c
KERF_GRAPH(g, KERF_INPUT(float, in), KERF_STEP(a, mix, in, b), KERF_STEP(b, corners, a), KERF_OUTPUT(b));
// CHECK: error: {{.*}}step '{{a|b}}' depends on itself

//--- sizes.c
static float even(const float w[2][3]) { return w[0][0]; }
static float large(const float w[65]) { return w[0]; }
KERF_KERNEL(float, even, KERF_WINDOW(float, 3, 2));
KERF_KERNEL(float, large, KERF_WINDOW(float, 65));
// CHECK: error: {{.*}}must be odd, and from 1 to 63
// CHECK: KERF_KERNEL(float, even
// CHECK: error: {{.*}}must be odd, and from 1 to 63
// CHECK: KERF_KERNEL(float, large
static float odd(const float w[3][3]) { return w[0][0]; }
KERF_KERNEL(float, odd, KERF_WINDOW(float, 3, 3, KERF_REFLECT));
// CHECK: error: {{.*}}a_border_is_KERF_CLAMP

//--- index.c
static float centred(const float w[3][3]) { return w[1][-1]; }
KERF_KERNEL(float, centred, KERF_WINDOW(float, 3, 3));
// CHECK: error: {{.*}}'centred' has a constant index outside its 3 x 3 window

//--- writes.c
static int calls;
static float counted(float v) { return v + ++calls; }
KERF_KERNEL(float, counted, float);
KERF_FUSE(g, counted, corners);
// CHECK: error: {{.*}}step 'counted' writes the global 'calls'

//--- launch.c
KERF_GRAPH(g, KERF_INPUT(float, in), KERF_STEP(a, corners, in), KERF_STEP(b, mix, a, a), KERF_OUTPUT(a, b));
void run(float *a, const float *b, float *in) { kerf_map(g, kerf_2d(4, 4), a, b, in); }
// CHECK: error: {{.*}}an output of 'g' is const
