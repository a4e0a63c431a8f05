; RUN: %opt -passes=kerf-vulkan-addresses -S %s | FileCheck %s
; RUN: %opt '-passes=kerf-stateful<mode=vulkan>' -S %s | FileCheck %s

target triple = "spir64"

; Scaled indices stay, since they say more than a byte offset.
; CHECK-LABEL: @direct(
; CHECK-NEXT:    %p = getelementptr i32, ptr addrspace(1) %a, i64 %i
; CHECK-NEXT:    store i32 7, ptr addrspace(1) %p
define spir_kernel void @direct(ptr addrspace(1) %a, i64 %i) {
  %p = getelementptr i32, ptr addrspace(1) %a, i64 %i
  store i32 7, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @walk(
; CHECK:         %p.offset = phi i32 [ 0, %entry ], [ %next.offset, %loop ]
; CHECK:         [[P:%.*]] = getelementptr i8, ptr addrspace(1) %a, i32 %p.offset
; CHECK-NEXT:    store i32 7, ptr addrspace(1) [[P]]
; CHECK:         icmp slt i64 %next.offset{{[0-9]+}}, %end.offset
; CHECK-NOT:     icmp {{.*}} ptr
define spir_kernel void @walk(ptr addrspace(1) %a, i64 %n) {
entry:
  %end = getelementptr i32, ptr addrspace(1) %a, i64 %n
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %a, %entry ], [ %next, %loop ]
  store i32 7, ptr addrspace(1) %p
  %next = getelementptr i8, ptr addrspace(1) %p, i64 4
  %more = icmp ult ptr addrspace(1) %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @either(
; CHECK:         %p.tag = select i1 %c, i32 1, i32 2
; CHECK:         [[IS_A:%.*]] = icmp eq i32 %p.tag, 1
; CHECK-NEXT:    br i1 [[IS_A]], label %object, label %object.else
; CHECK:         getelementptr i8, ptr addrspace(1) %a
; CHECK:         getelementptr i8, ptr addrspace(3) %b
; CHECK:         [[V:%.*]] = phi i32
; CHECK:         store i32 [[V]], ptr addrspace(1) %a
define spir_kernel void @either(ptr addrspace(1) %a, ptr addrspace(3) %b, i1 %c) {
  %a.any = addrspacecast ptr addrspace(1) %a to ptr addrspace(4)
  %b.any = addrspacecast ptr addrspace(3) %b to ptr addrspace(4)
  %p = select i1 %c, ptr addrspace(4) %a.any, ptr addrspace(4) %b.any
  %v = load i32, ptr addrspace(4) %p
  store i32 %v, ptr addrspace(1) %a
  ret void
}

; Null cannot be what is accessed, so there is nothing to choose.
; CHECK-LABEL: @or_null(
; CHECK-NOT:     br
; CHECK:         ret void
define spir_kernel void @or_null(ptr addrspace(1) %a, i1 %c) {
  %p = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) null
  store i32 7, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @copy(
; CHECK-COUNT-2: load <4 x i32>
; CHECK-COUNT-2: store <4 x i32>
; CHECK-NOT:     memcpy
; CHECK:         ret void
define spir_kernel void @copy(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 16 %a, ptr addrspace(1) align 32 %b, i64 32, i1 false)
  ret void
}
