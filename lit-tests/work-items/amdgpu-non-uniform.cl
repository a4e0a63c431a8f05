// `non-uniform` holds in the machine code, though clang promises uniform groups for OpenCL C 1.2.
// DEFINE: %{compile} = %clang -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -S %s -o -
// RUN: %{compile} -cl-std=CL1.2 -mllvm -kerf-passes='kerf-amdgpu<non-uniform>' -mllvm -kerf-reflect=%t.json > %t.s
// RUN: FileCheck %s --implicit-check-not=.uniform_work_group_size < %t.s
// RUN: FileCheck %s --check-prefix=LAYOUT < %t.json
// RUN: %{compile} -cl-std=CL2.0 -cl-uniform-work-group-size -mllvm -kerf-passes='kerf-amdgpu<non-uniform>' \
// RUN:   | FileCheck %s --implicit-check-not=.uniform_work_group_size
// RUN: %{compile} -cl-std=CL1.2 -mllvm -kerf-passes=kerf-amdgpu | FileCheck %s --check-prefix=UNIFORM

// The last group has the remainder for its size.
// CHECK-LABEL: {{^}}edge:
// CHECK:       s_cmp_{{lt|ge}}_u32
// CHECK:       s_endpgm
// UNIFORM-LABEL: {{^}}edge:
// UNIFORM-NOT:   s_cmp
// UNIFORM:       s_endpgm
kernel void edge(global uint *sizes) { sizes[get_group_id(0)] = get_local_size(0); }

// A wave of a narrow group spans several rows, so one lane cannot load for all.
// CHECK-LABEL: {{^}}rows:
// CHECK-NOT:   v_readfirstlane
// CHECK:       global_load_dword
// CHECK:       s_endpgm
// LAYOUT:      "name": "rows"
// LAYOUT:      "required_group_size": [
// LAYOUT-NEXT: 64,
// LAYOUT-NEXT: 4,
__attribute__((reqd_work_group_size(64, 4, 1))) kernel void rows(global uint *out, constant uint *of_row) {
  out[get_global_id(0)] = of_row[get_local_id(1)];
}

// One row is safe, and the runtime still learns its size.
// CHECK:      .name: line
// CHECK:      .reqd_workgroup_size:
// CHECK-NEXT: - 64
// CHECK-NEXT: - 1
__attribute__((reqd_work_group_size(64, 1, 1))) kernel void line(global uint *out) { out[get_global_id(0)] = 1; }

// UNIFORM: .name: rows
// UNIFORM: .reqd_workgroup_size:
// UNIFORM-NEXT: - 64
// UNIFORM-NEXT: - 4
// UNIFORM: .uniform_work_group_size: 1
