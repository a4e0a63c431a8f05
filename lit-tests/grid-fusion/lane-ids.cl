// Some calls tell a work-item its place although they are declared pure. A coarsened kernel would give four work-items
// one answer.
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -c -emit-llvm %s -o %t.bc
// DEFINE: %{fuse} = %opt -passes=kerf-fuse -disable-output %t.bc
// RUN: %{fuse} -kerf-plan='F = pure(y); coarsen 4' -kerf-plan='G = lane(y); mask(y); spirv(y)'
// RUN: not %{fuse} -kerf-plan='F = lane(y); coarsen 4' 2>&1 | FileCheck %s
// RUN: not %{fuse} -kerf-plan='F = mask(y); coarsen 4' 2>&1 | FileCheck %s
// RUN: not %{fuse} -kerf-plan='F = spirv(y); coarsen 4' 2>&1 | FileCheck %s
// CHECK: a kernel with a call that may ask which work-item runs it cannot be coarsened

__attribute__((overloadable, const)) uint4 get_sub_group_eq_mask(void);
__attribute__((overloadable, const)) size_t __spirv_BuiltInLocalInvocationId(int);

kernel void pure(global uint *out) { out[get_global_id(0)] = popcount(5u); }
kernel void lane(global uint *out) { out[get_global_id(0)] = __builtin_amdgcn_mbcnt_lo(~0u, 0); }
kernel void mask(global uint *out) { out[get_global_id(0)] = get_sub_group_eq_mask().x; }
kernel void spirv(global uint *out) { out[get_global_id(0)] = __spirv_BuiltInLocalInvocationId(0); }
