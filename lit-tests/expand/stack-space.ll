; The stack may have an address space of its own, as on AMDGPU.
; RUN: %metadata %s reduce=total,4,add,1 | %opt -passes=kerf-cpu -S | FileCheck %s

; CHECK-LABEL: define void @add.expand(
; CHECK:         %lanes = alloca [32 x i32], align 64, addrspace(5)

target datalayout = "A5"

define void @add(ptr %data, i32 %v) {
  %old = load i32, ptr %data
  %new = add i32 %old, %v
  store i32 %new, ptr %data
  ret void
}
