// A graph is one kernel, with a barrier between its loops. Only a division by an odd whole number is shortened.
// RUN: %clang --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx78 -ffreestanding -nogpulib -O2 -S %s -o - \
// RUN:   -mllvm '-kerf-passes=kerf-nvptx<entries=blur+sixth>' -Rpass=kerf 2>%t | FileCheck %s
// RUN: FileCheck --check-prefix=REMARK %s < %t
#include <kerf.h>

static float sixth(const float w[3]) { return w[0] / 6; }
static float across(const float w[3]) { return (w[0] + w[1] + w[2]) / 3; }
static float down(const float w[3][1]) { return (w[0][0] + w[1][0] + w[2][0]) / 3; }
KERF_KERNEL(float, sixth, KERF_WINDOW(float, 3));
KERF_KERNEL(float, across, KERF_WINDOW(float, 3));
KERF_KERNEL(float, down, KERF_WINDOW(float, 1, 3));
KERF_FUSE(blur, across, down);

// CHECK-LABEL: .entry sixth(
// CHECK-NOT:   .local
// CHECK:       div.rn.f32
// CHECK-LABEL: .entry blur(
// CHECK-NOT:   {{div.rn.f32|\.local}}
// CHECK:       st.shared
// CHECK:       {{bar(rier)?}}.sync
// CHECK:       ld.shared
// CHECK-NOT:   div.rn.f32
// REMARK: 'blur' runs in 2 loops (across; down) on tiles of 128 x 32, with 1 in shared memory
