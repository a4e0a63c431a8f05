; LLVM aligns a large variable that states no alignment to 16 bytes, and its optimiser relies on that.
; RUN: %opt -passes='function(infer-alignment),kerf-layout<apply>' -S %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-DAG: @k.local = {{.*}} <{ [100 x i8], i32 }> undef, align 16
; CHECK-DAG: @kerf.cb1 = {{.*}} <{ [20 x i8], i32 }> {{.*}}, align 16
@word = internal addrspace(3) global i32 undef
@bytes = internal addrspace(3) global [100 x i8] undef
@number = internal addrspace(4) constant i32 1
@text = internal addrspace(4) constant [20 x i8] c"abcdefghijklmnopqrst"

; CHECK: load <4 x i32>, ptr addrspace(4) @kerf.cb1, align 16
; CHECK: store <4 x i32> %many, ptr addrspace(3) @k.local, align 16
define amdgpu_kernel void @k() {
  %many = load <4 x i32>, ptr addrspace(4) @text, align 1
  store <4 x i32> %many, ptr addrspace(3) @bytes, align 1
  %one = load i32, ptr addrspace(4) @number
  store i32 %one, ptr addrspace(3) @word
  ret void
}
