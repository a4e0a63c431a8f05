// The fast roots are Vulkan's instruction and nothing more.
//
// REQUIRES: vulkan
// RUN: %python %S/Inputs/disassemble.py %s %t | FileCheck %s --implicit-check-not=OpSelect

// CHECK-LABEL: OpEntryPoint GLCompute {{.*}} "fast"
// CHECK-COUNT-5: Sqrt
kernel void fast(global float4 *x, global float2 *y) {
  *x = (float4)(native_sqrt(x->x), native_rsqrt(x->y), half_sqrt(x->z), half_rsqrt(x->w));
  y->x = native_sqrt(*y).y;
}

// CHECK-LABEL: OpEntryPoint GLCompute {{.*}} "guarded"
// CHECK-COUNT-2: OpSelect
kernel void guarded(global float *x) { *x = sqrt(*x); }
