; RUN: %opt -passes='kerf-stateful<positive-offsets>' -S %s | FileCheck %s

target triple = "spir64"

; CHECK-LABEL: @induction(
; CHECK:         %p.offset = phi i32 [ 0, %entry ], [ %next.offset, %loop ]
; CHECK-NOT:     getelementptr
; CHECK:         store i32 1, ptr addrspace(131072)
; CHECK-NEXT:    %next.offset = add i32 %p.offset, %step
define spir_kernel void @induction(ptr addrspace(1) align 4 %a, i32 %step) {
entry:
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %a, %entry ], [ %next, %loop ]
  store i32 1, ptr addrspace(1) %p
  %next = getelementptr i8, ptr addrspace(1) %p, i32 %step
  %more = call i1 @more()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @select_within(
; CHECK-NEXT:    %p.offset = select i1 %c, i32 0, i32 8
; CHECK-NEXT:    inttoptr
; CHECK-NEXT:    store i32 1, ptr addrspace(131072)
define spir_kernel void @select_within(ptr addrspace(1) align 4 %a, i1 %c) {
  %second = getelementptr i8, ptr addrspace(1) %a, i64 8
  %p = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %second
  store i32 1, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @swapped(
; CHECK:         %to.tag = phi i32 [ 1, %entry ], [ %from.tag,
; CHECK:         [[IS_A:%.*]] = icmp eq i32 %to.tag, 0
; CHECK-NEXT:    br i1 [[IS_A]], label %slot, label %slot.next
; CHECK:       slot:
; CHECK:         store i32 1, ptr addrspace(131072)
; CHECK:       slot.next:
; CHECK:         store i32 1, ptr addrspace(131073)
define spir_kernel void @swapped(ptr addrspace(1) align 4 %a, ptr addrspace(1) align 4 %b) {
entry:
  br label %loop
loop:
  %from = phi ptr addrspace(1) [ %a, %entry ], [ %to, %loop ]
  %to = phi ptr addrspace(1) [ %b, %entry ], [ %from, %loop ]
  store i32 1, ptr addrspace(1) %to
  %more = call i1 @more()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @generic_or_null(
; CHECK:         store i32 1, ptr addrspace(131072)
define spir_kernel void @generic_or_null(ptr addrspace(1) align 4 %a, i1 %c) {
  %generic = addrspacecast ptr addrspace(1) %a to ptr addrspace(4)
  %p = select i1 %c, ptr addrspace(4) %generic, ptr addrspace(4) null
  store i32 1, ptr addrspace(4) %p
  ret void
}

; A callee that cannot be given a buffer stays a call, and an inlined one goes if it is internal.
; CHECK-NOT:   @clear
; CHECK-LABEL: @callees(
; CHECK:         store i32 0, ptr addrspace(131072)
; CHECK:         store i32 0, ptr addrspace(131073)
; CHECK:         call void @private_only(
define internal void @clear(ptr addrspace(1) %p) noinline {
  store i32 0, ptr addrspace(1) %p
  ret void
}

define spir_kernel void @callees(ptr addrspace(1) align 4 %a, ptr addrspace(1) align 4 %b) {
  %own = alloca i32
  call void @clear(ptr addrspace(1) %a)
  call void @clear(ptr addrspace(1) %b)
  %generic = addrspacecast ptr %own to ptr addrspace(4)
  call void @private_only(ptr addrspace(4) %generic)
  ret void
}

define internal void @private_only(ptr addrspace(4) %p) noinline {
  store i32 0, ptr addrspace(4) %p
  ret void
}

; Only unreachable code can have a cycle without a phi.
; CHECK-LABEL: @unreachable_cycles(
; CHECK:         store i32 1, ptr addrspace(131072)
define spir_kernel void @unreachable_cycles(ptr addrspace(1) align 4 %a, i1 %c) {
  store i32 1, ptr addrspace(1) %a
  ret void
dead:
  %self = getelementptr i8, ptr addrspace(1) %self, i64 4
  store i32 2, ptr addrspace(1) %self
  %next = getelementptr i8, ptr addrspace(1) %choice, i64 4
  %choice = select i1 %c, ptr addrspace(1) %next, ptr addrspace(1) %a
  store i32 3, ptr addrspace(1) %choice
  br label %dead
}

declare i1 @more()
