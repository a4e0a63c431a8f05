// Which variables, push constants and spec constants each option gives the host.
//
// RUN: clang -target spir -cl-std=CL2.0 -Xclang -cl-ext=+cl_khr_subgroups -O1 -S -emit-llvm %s -o %t.ll
// DEFINE: %{check} = FileCheck %s --implicit-check-not='externally_initialized' --implicit-check-not=_Z1
// RUN: %opt -passes=kerf-work-items -S %t.ll | %{check} --check-prefixes=CHECK,UNIFORM,DIM,PLAIN
// RUN: %opt -passes='kerf-work-items<no-work-dim>' -S %t.ll | %{check} --check-prefixes=CHECK,UNIFORM
// RUN: %opt -passes='kerf-work-items<global-offset>' -S %t.ll | %{check} --check-prefixes=CHECK,UNIFORM,DIM,SPEC
// RUN: %opt -passes='kerf-work-items<global-offset-push-constant>' -S %t.ll \
// RUN:   | %{check} --check-prefixes=CHECK,UNIFORM,DIM,PUSH
// RUN: %opt -passes='kerf-work-items<non-uniform>' -S %t.ll | %{check} --check-prefixes=CHECK,DIM,REGIONS
// RUN: %opt -passes='kerf-work-items<non-uniform;global-offset>' -S %t.ll | %{check} --check-prefixes=CHECK,DIM,ALL

// ALL: %push_constants = type { <3 x i32>, <3 x i32>, <3 x i32>, <3 x i32>, <3 x i32>, <3 x i32> }
// PUSH: @__push_constants = addrspace(9) externally_initialized global {{.*}}, !push_constants [[KINDS:![0-9]+]]
// REGIONS: @__push_constants = addrspace(9) externally_initialized global {{.*}}, !push_constants [[KINDS:![0-9]+]]
// ALL: @__push_constants = addrspace(9) externally_initialized global {{.*}}, !push_constants [[KINDS:![0-9]+]]
// CHECK: @__spirv_GlobalInvocationId = addrspace(5) externally_initialized global <3 x i32> zeroinitializer
// CHECK: @__spirv_LocalInvocationId = addrspace(5) externally_initialized global <3 x i32> zeroinitializer
// CHECK: @__spirv_WorkgroupId = addrspace(5) externally_initialized global <3 x i32> zeroinitializer
// UNIFORM: @__spirv_NumWorkgroups = addrspace(5) externally_initialized global <3 x i32> zeroinitializer
// CHECK: @__spirv_WorkgroupSize = addrspace(8) externally_initialized global <3 x i32> zeroinitializer
// SPEC: @__spirv_GlobalOffset = addrspace(8) externally_initialized global <3 x i32> zeroinitializer
// DIM: @__spirv_WorkDim = addrspace(8) externally_initialized global i32 0
// CHECK: @__spirv_SubgroupMaxSize = addrspace(8) externally_initialized global i32 0

// CHECK: load <3 x i32>, ptr addrspace(5) @__spirv_GlobalInvocationId
// CHECK-NEXT: extractelement <3 x i32> %{{.*}}, i32 1
kernel void all(global uint *out, local int *first, local float *second) {
  out[0] = get_global_id(1);
  out[1] = get_local_id(0) + get_group_id(0) + get_num_groups(0) + get_global_size(0) + get_global_offset(0);
  out[2] = get_enqueued_local_size(0) + get_work_dim() + get_max_sub_group_size();
}

// PUSH: [[KINDS]] = !{i32 1}
// REGIONS: [[KINDS]] = !{i32 2, i32 3, i32 4, i32 5, i32 6}
// ALL: [[KINDS]] = !{i32 1, i32 2, i32 3, i32 4, i32 5, i32 6}

// The size, the two local arrays, the offset, the dimension, the sub-group size.
// SPEC: !clspv.spec_constant_list = !{[[X:![0-9]+]], [[Y:![0-9]+]], [[Z:![0-9]+]], [[FIRST:![0-9]+]], [[SECOND:![0-9]+]],
// SPEC-SAME: [[OX:![0-9]+]], [[OY:![0-9]+]], [[OZ:![0-9]+]], [[WORK:![0-9]+]], [[SUB:![0-9]+]]}
// SPEC: !clspv.next_spec_constant_id = !{[[NEXT:![0-9]+]]}
// SPEC-DAG: [[X]] = !{i32 0, i32 0}
// SPEC-DAG: [[Y]] = !{i32 1, i32 1}
// SPEC-DAG: [[Z]] = !{i32 2, i32 2}
// SPEC-DAG: [[FIRST]] = !{i32 3, i32 3}
// SPEC-DAG: [[SECOND]] = !{i32 3, i32 4}
// SPEC-DAG: [[OX]] = !{i32 5, i32 5}
// SPEC-DAG: [[OY]] = !{i32 6, i32 6}
// SPEC-DAG: [[OZ]] = !{i32 7, i32 7}
// SPEC-DAG: [[WORK]] = !{i32 4, i32 8}
// SPEC-DAG: [[SUB]] = !{i32 8, i32 9}
// SPEC-DAG: [[NEXT]] = !{i32 10}

// PLAIN: !{i32 4, i32 5}
// PLAIN-NEXT: !{i32 8, i32 6}
// PLAIN-NEXT: !{i32 7}
