// A load after a barrier sees what another work-item stored before it, `restrict` or not.
//
// DEFINE: %{compile} = %clang -nogpulib -O2 -S -emit-llvm %s -o -
// RUN: %{compile} -target nvptx64-nvidia-cuda -mllvm -kerf-passes=kerf-nvptx | FileCheck %s
// RUN: %{compile} -target nvptx64-nvidia-cuda -mllvm -kerf-passes=kerf-nvptx '-Dbarrier(x)=__syncthreads()' | FileCheck %s
// RUN: %{compile} -target amdgcn-amd-amdhsa -mllvm -kerf-passes=kerf-amdgpu | FileCheck %s

// CHECK-LABEL: @broadcast(
// CHECK-SAME:    "kerf.restrict" %0, ptr addrspace(1) noalias {{[^%]*}}%1,
// CHECK:         store i32 {{.*}} %0,
// CHECK:         call void @{{.*}}barrier
// CHECK:         load i32, ptr addrspace(1) %0,
kernel void broadcast(global int *restrict cell, global const int *restrict in, global int *restrict out) {
  int before = *cell;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    *cell = *in;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[get_local_id(0)] = before + *cell;
}

// CHECK-LABEL: @alone(ptr addrspace(1) noalias
kernel void alone(global float *restrict out) { out[get_global_id(0)] = sqrt(*out); }
