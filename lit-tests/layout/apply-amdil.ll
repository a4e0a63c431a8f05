; Applying AMDIL's layout rewrites the annotations too, so that the result has the same totals and buffers.
; DEFINE: %{apply} = %opt -passes='kerf-layout<apply;local-bytes=64;json=%t.json>' -S
; DEFINE: %{totals} = %flatten < %t.json | grep -E '^kernel|(local|region)_bytes:|constant_buffers:'
; RUN: %{apply} < %s > %t.ll && %{totals} > %t.totals
; RUN: FileCheck --implicit-check-not='addrspace(3) global' %s < %t.ll
; RUN: %{apply} < %t.ll | diff - %t.ll
; RUN: %{totals} | diff - %t.totals

; CHECK: @llvm.global.annotations = {{.*}}@one, ptr null, ptr null, ptr @[[ONE:lvgv.*]], i32 0 }, {{.*}}@two,
; CHECK: @kerf.cb.software = private addrspace(2) constant <{ [70000 x i8] }>
; CHECK: @kerf.cb2 = private addrspace(2) constant <{ i32, [12 x i8], i16, [14 x i8] }>
; CHECK: @one.local = internal addrspace(3) global <{ [5 x i8], [11 x i8], i32, [12 x i8] }> undef
; CHECK: @one.local.software = internal addrspace(3) global <{ [100 x i8], [12 x i8] }> undef
; CHECK: @one.clregion = internal global <{ i32, [12 x i8] }> undef
; CHECK: @two.local = internal addrspace(3) global <{ i32, [12 x i8] }> undef
; CHECK: @[[ONE]] = {{.*}}@one.local {{.*}}@one.local.software {{.*}}@one.clregion]
@a = internal addrspace(3) global [5 x i8] undef
@spilled = internal addrspace(3) global [100 x i8] undef
@both = internal addrspace(3) global i32 undef
@r_clregion = internal global i32 undef
@first = internal addrspace(2) constant i32 1
@huge = internal addrspace(2) constant [70000 x i8] zeroinitializer
@second = internal addrspace(2) constant i16 2
@list.one = internal constant [4 x ptr] [ptr addrspacecast (ptr addrspace(3) @a to ptr), ptr @r_clregion,
  ptr addrspacecast (ptr addrspace(3) @spilled to ptr), ptr addrspacecast (ptr addrspace(3) @both to ptr)]
@list.two = internal constant [1 x ptr] [ptr addrspacecast (ptr addrspace(3) @both to ptr)]
%record = type {ptr, ptr, ptr, ptr, i32}
@llvm.global.annotations = appending global [2 x %record] [%record {ptr @one, ptr null, ptr null, ptr @list.one, i32 0},
  %record {ptr @two, ptr null, ptr null, ptr @list.two, i32 0}], section "llvm.metadata"

; CHECK-LABEL: define void @one(
; CHECK-NEXT: ptr addrspace(2) @kerf.cb2
; CHECK-NEXT: ptr addrspace(2) @kerf.cb.software
; CHECK-NEXT: @kerf.cb2, i64 16)
; CHECK-NEXT: @one.local, i64 16)
define void @one() {
  %x = load i32, ptr addrspace(2) @first
  %y = load i8, ptr addrspace(2) @huge
  %z = load i16, ptr addrspace(2) @second
  store i32 %x, ptr addrspace(3) @both
  ret void
}

define void @two() { ret void }
