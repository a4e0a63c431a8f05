// clspv's SPIR-V writer has no variables for these four, and lowers their calls itself.
// DEFINE: %{lower} = %clang -target spir -cl-std=CL2.0 -Xclang -cl-ext=+cl_khr_subgroups -O1 -S -emit-llvm %s -o - \
// DEFINE:   -mllvm -kerf-passes=kerf-work-items
// RUN: %{lower} -DSECOND=8 | FileCheck %s --implicit-check-not=__spirv_ --implicit-check-not=spec_constant
// RUN: %{lower} -DSECOND=16 | FileCheck %s --check-prefixes=CHECK,TWO-SIZES --implicit-check-not=__spirv_

// It needs the work-group size for get_sub_group_size, even where every kernel requires one.
// CHECK: @__spirv_WorkgroupSize = {{.*}}addrspace(8)
// CHECK: call spir_func i32 @_Z16get_sub_group_idv()
// CHECK: call spir_func i32 @_Z22get_sub_group_local_idv()
// CHECK: call spir_func i32 @_Z18get_num_sub_groupsv()
// CHECK: call spir_func i32 @_Z18get_sub_group_sizev()
// TWO-SIZES: !clspv.spec_constant_list
__attribute__((reqd_work_group_size(8, 1, 1))) kernel void place(global uint *out) {
  out[0] = get_sub_group_id();
  out[1] = get_sub_group_local_id();
  out[2] = get_num_sub_groups();
  out[3] = get_sub_group_size();
}

__attribute__((reqd_work_group_size(SECOND, 1, 1))) kernel void other(global uint *out) { *out = 1; }
