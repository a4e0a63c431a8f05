// With a constant dimension and no options, get_global_id costs no more than spelling it with intrinsics.
//
// DEFINE: %{compile} = %clang -nogpulib -O2 -mllvm -kerf-passes=kerf-work-items -S %s
// RUN: %{compile} -target nvptx64-nvidia-cuda -emit-llvm -o %t.nvptx.ll
// RUN: %{compile} -target nvptx64-nvidia-cuda -o %t.ptx
// RUN: %{compile} -target amdgcn-amd-amdhsa -mcpu=gfx90a -emit-llvm -o %t.amdgpu.ll
// RUN: %{compile} -target amdgcn-amd-amdhsa -mcpu=gfx90a -o %t.s
// RUN: %python %S/Inputs/no_longer.py builtin intrinsics %t.nvptx.ll %t.ptx %t.amdgpu.ll %t.s

kernel void builtin(global size_t *out) { *out = get_global_id(0); }

kernel void intrinsics(global size_t *out) {
#ifdef __NVPTX__
  // A grid may have 2^41 threads along x, so the product needs 64 bits.
  *out = (size_t)(uint)__nvvm_read_ptx_sreg_ctaid_x() * (uint)__nvvm_read_ptx_sreg_ntid_x() +
         (uint)__nvvm_read_ptx_sreg_tid_x();
#else
  *out = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
#endif
}
