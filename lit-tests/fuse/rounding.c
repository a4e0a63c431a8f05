// On a GPU, one stage's product is not contracted with the next one's sum, although the options allow it within a stage.
// DEFINE: %{compile} = %clang -O2 -ffp-contract=fast -ffreestanding -nogpulib -w -S %s -o -
// RUN: %{compile} --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx78 | FileCheck %s
// RUN: %{compile} --target=amdgcn-amd-amdhsa -mcpu=gfx90a | FileCheck %s
// CHECK-NOT: {{fma(c|ak|mk)?[._](rn|f)}}
// CHECK:     opaque 0
// CHECK-NOT: {{fma(c|ak|mk)?[._](rn|f)}}
#include <kerf.h>

static float scale(float v) { return v * 1.3f; }
static float shift(float v) { return v + 0.7f; }
KERF_KERNEL(float, scale, float);
KERF_KERNEL(float, shift, float);
KERF_FUSE(scalars, scale, shift);

typedef struct {
  double x;
  float y, z, w;
} Point;
static Point stretch(Point p) { return (Point){p.x * 1.3, p.y * 1.3f, p.z * p.w, p.w}; }
static Point move(Point p) { return (Point){p.x + 0.7, p.y + 0.7f, p.z + p.w, p.w}; }
KERF_KERNEL(Point, stretch, Point);
KERF_KERNEL(Point, move, Point);
KERF_FUSE(structs, stretch, move);
