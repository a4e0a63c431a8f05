; A declaration that only looks like a builtin gets no body, and so is reported if a kernel calls it.
; RUN: split-file %s %t
; RUN: not %opt -passes='kerf-vulkan<out=%t/out>' -disable-output %t/operand.ll 2>&1 | FileCheck %s -DNAME=fabs
; RUN: not %opt -passes='kerf-vulkan<out=%t/out>' -disable-output %t/result.ll 2>&1 | FileCheck %s -DNAME=sin
; RUN: not %opt -passes='kerf-vulkan<out=%t/out>' -disable-output %t/lanes.ll 2>&1 | FileCheck %s -DNAME=vload4
; REQUIRES: llvm22
; CHECK: error: {{.*}}[[NAME]]

;--- operand.ll
target triple = "spir64"
declare spir_func float @_Z4fabsf(i32)
define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %y = call spir_func float @_Z4fabsf(i32 %x)
  store float %y, ptr addrspace(1) %out
  ret void
}

;--- result.ll
target triple = "spir64"
declare spir_func i32 @_Z3sinf(float)
define spir_kernel void @k(ptr addrspace(1) %out, float %x) {
  %y = call spir_func i32 @_Z3sinf(float %x)
  store i32 %y, ptr addrspace(1) %out
  ret void
}

;--- lanes.ll
target triple = "spir64"
declare spir_func <2 x float> @_Z6vload4mPU3AS1Kf(i64, ptr addrspace(1))
define spir_kernel void @k(ptr addrspace(1) %out) {
  %y = call spir_func <2 x float> @_Z6vload4mPU3AS1Kf(i64 1, ptr addrspace(1) %out)
  store <2 x float> %y, ptr addrspace(1) %out
  ret void
}
