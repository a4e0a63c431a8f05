; IR that no OpenCL builtin makes, and that has no form in Vulkan.
;
; DEFINE: %{name} =
; DEFINE: %{refused} = not %opt '-passes=kerf-vulkan<kernels=%{name}>' -disable-output %s 2>&1 \
; DEFINE:   | FileCheck %s --check-prefix=%{name}

target triple = "spir64"

; REDEFINE: %{name} = FREM
; RUN: %{refused}
; FREM: kernel 'FREM': 'frem' on float has no form in Vulkan
define spir_kernel void @FREM(ptr addrspace(1) %p, float %x, float %y) {
  %r = frem float %x, %y
  store float %r, ptr addrspace(1) %p
  ret void
}

; REDEFINE: %{name} = SINE
; RUN: %{refused}
; SINE: a call of @llvm.sin.f64 has no form in Vulkan
define spir_kernel void @SINE(ptr addrspace(1) %p, double %x) {
  %r = call double @llvm.sin.f64(double %x)
  store double %r, ptr addrspace(1) %p
  ret void
}

; REDEFINE: %{name} = BFLOAT
; RUN: %{refused}
; BFLOAT: has no form in Vulkan
define spir_kernel void @BFLOAT(ptr addrspace(1) %p, bfloat %x) {
  %r = fmul bfloat %x, %x
  store bfloat %r, ptr addrspace(1) %p
  ret void
}

; REDEFINE: %{name} = WIDE
; RUN: %{refused}
; WIDE: UDiv on an integer of 128 bits is not supported
define spir_kernel void @WIDE(ptr addrspace(1) %p, i128 %x, i128 %y) {
  %r = udiv i128 %x, %y
  store i128 %r, ptr addrspace(1) %p
  ret void
}

; REDEFINE: %{name} = NAND
; RUN: %{refused}
; NAND: Vulkan has no such atomic operation
define spir_kernel void @NAND(ptr addrspace(1) %p, i32 %x) {
  %old = atomicrmw nand ptr addrspace(1) %p, i32 %x monotonic
  ret void
}

; REDEFINE: %{name} = STACK
; RUN: %{refused}
; STACK: a private array must have a constant size
define spir_kernel void @STACK(ptr addrspace(1) %p, i32 %n) {
  %array = alloca i32, i32 %n
  store volatile i32 1, ptr %array
  ret void
}

; REDEFINE: %{name} = EMPTY
; RUN: %{refused}
; EMPTY: malformed !reqd_work_group_size
define spir_kernel void @EMPTY() !reqd_work_group_size !{i32 4, i32 0, i32 1} {
  ret void
}

; A name is text, not a path.
; RUN: rm -rf %t && %opt '-passes=kerf-vulkan<out=%t;kernels=../up>' -disable-output %s
; RUN: ls %t | FileCheck --check-prefix=NAME %s
; NAME: {{^[^./]+}}up.spv
define spir_kernel void @"../up"() {
  ret void
}
