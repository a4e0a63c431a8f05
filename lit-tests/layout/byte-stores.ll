; RUN: %opt -passes='kerf-layout<json=->' -disable-output %s | %flatten | grep -E '^kernel|byte_stores' | FileCheck %s

target triple = "spir64"

@tile = internal addrspace(3) global [8 x i8] undef

; CHECK-LABEL: "whole_words"
; CHECK-NEXT: []
define spir_kernel void @whole_words(ptr addrspace(1) %p) {
  %byte = load i8, ptr addrspace(1) %p
  store i16 1, ptr addrspace(1) %p, align 2
  store <4 x i8> zeroinitializer, ptr addrspace(1) %p, align 4
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) align 4 %p, ptr addrspace(3) @tile, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: "bytes"
; CHECK-NEXT: ["private","global","local"]
define spir_kernel void @bytes(ptr addrspace(1) %p) {
  %slot = alloca i1
  store i8 1, ptr addrspace(3) @tile, align 4
  %old = atomicrmw add ptr addrspace(1) %p, i8 1 monotonic
  store i1 true, ptr %slot
  ret void
}

; CHECK-LABEL: "unaligned"
; CHECK-NEXT: ["global"]
define spir_kernel void @unaligned(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p, align 1
  ret void
}

; CHECK-LABEL: "any_length"
; CHECK-NEXT: ["global"]
define spir_kernel void @any_length(ptr addrspace(1) %p, i64 %n) {
  call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 %p, i8 0, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: "through_generic"
; CHECK-NEXT: ["local"]
define spir_kernel void @through_generic() {
  store <3 x i8> zeroinitializer, ptr addrspace(4) addrspacecast (ptr addrspace(3) @tile to ptr addrspace(4))
  ret void
}

declare void @_Z7vstore4Dv4_hmPU3AS1h(<4 x i8>, i64, ptr addrspace(1))

; CHECK-LABEL: "builtin"
; CHECK-NEXT: ["global"]
define spir_kernel void @builtin(ptr addrspace(1) %p) {
  call void @_Z7vstore4Dv4_hmPU3AS1h(<4 x i8> zeroinitializer, i64 0, ptr addrspace(1) %p)
  ret void
}
