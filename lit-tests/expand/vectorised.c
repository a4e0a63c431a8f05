// What LLVM makes of the tuned loops.
// DEFINE: %{flags} = -I %root/scripts/benchmarks/sources -O2 -S %s -o -
// RUN: %clang --target=x86_64-linux-gnu -march=haswell %{flags} | FileCheck %s

#include "elements.h"

void *const loops[] = {chain_kerf_expand, sum_kerf_expand, min_max_kerf_expand, byte_histogram_kerf_expand};

// CHECK-LABEL: {{^}}sum.expand:
// CHECK-COUNT-4: vaddps {{.*}}(%r{{.*}}), %ymm

// CHECK-LABEL: {{^}}min_max.expand:
// CHECK:         vminps {{.*}}%ymm
// CHECK:         vblendvps %ymm

// CHECK-LABEL: {{^}}byte_histogram.expand:
// CHECK-COUNT-4: incl {{.*}},4)

// CHECK-LABEL: {{^}}chain.expand:
// CHECK-NOT:     call
// CHECK-DAG:     vminps %ymm
// CHECK-DAG:     vmovntps %ymm
// CHECK-DAG:     sfence
// CHECK-DAG:     vmovups %ymm
