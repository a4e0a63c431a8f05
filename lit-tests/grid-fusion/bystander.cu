// A kernel that no plan names keeps its code. In the fused one, the wait for another launch comes first.
// REQUIRES: cuda-toolkit, llvm22
// RUN: %clang %with-cuda -O2 --cuda-device-only -S %s -o - | sed -n '/entry other/,/End function/p' > %t.alone
// RUN: %clang %with-cuda -O2 --cuda-device-only -S %s -o %t.ptx -mllvm '-kerf-plan=F = early(x, t); late(t, y)'
// RUN: sed -n '/entry other/,/End function/p' %t.ptx | diff %t.alone -
// RUN: FileCheck %s --implicit-check-not=launch_dependents < %t.ptx

// CHECK-LABEL: .entry other(
// CHECK:       ld.global.nc
extern "C" __global__ void other(const short *__restrict__ s, float *__restrict__ y, float *z) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  __stwt(z + i, 1.f);
  y[i] = __shfl_xor_sync(~0u, y[i], 1) * s[i];
}

// CHECK-LABEL: .entry early(
// CHECK:       launch_dependents
extern "C" __global__ void early(const float *x, float *y) {
  asm volatile("griddepcontrol.launch_dependents;");
  y[threadIdx.x + blockIdx.x * blockDim.x] = x[threadIdx.x + blockIdx.x * blockDim.x];
}

// CHECK-LABEL: .entry F(
// CHECK-NOT:   ld.global
// CHECK:       griddepcontrol.wait
// CHECK-NOT:   {{ld.global.nc|ld.global.cs}}
extern "C" __global__ void late(const float *x, float *y) {
  asm volatile("griddepcontrol.wait;" ::: "memory");
  y[threadIdx.x + blockIdx.x * blockDim.x] = __ldcs(x + threadIdx.x + blockIdx.x * blockDim.x);
}
