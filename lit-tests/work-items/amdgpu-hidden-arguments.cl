// The back end's own description of the hidden arguments agrees with the offsets that kerf reads.
// RUN: %clang -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -cl-std=CL2.0 -O2 -S %s -o %t.s \
// RUN:   -mllvm -kerf-passes='kerf-work-items<global-offset;non-uniform>'
// RUN: FileCheck %s < %t.s

// With no arguments of its own, the kernel's hidden ones start at 0.
// CHECK:      .offset: 0
// CHECK-NEXT: .size: 4
// CHECK-NEXT: .value_kind: hidden_block_count_x
// CHECK:      .offset: 12
// CHECK-NEXT: .size: 2
// CHECK-NEXT: .value_kind: hidden_group_size_x
// CHECK:      .offset: 18
// CHECK-NEXT: .size: 2
// CHECK-NEXT: .value_kind: hidden_remainder_x
// CHECK:      .offset: 40
// CHECK-NEXT: .size: 8
// CHECK-NEXT: .value_kind: hidden_global_offset_x
// CHECK:      .offset: 64
// CHECK-NEXT: .size: 2
// CHECK-NEXT: .value_kind: hidden_grid_dims
global size_t out;
kernel void sizes(void) { out = get_global_id(0) + get_local_size(0) + get_work_dim(); }
