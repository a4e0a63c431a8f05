; A load that is not hoisted is still promoted, by a branch on the slot.
; RUN: %opt -passes=kerf-stateful -S %s | FileCheck %s

target triple = "spir64"

; Nothing is loaded from %a on the way to %other.
; CHECK-LABEL: @triangle(
; CHECK-NEXT:  entry:
; CHECK-NEXT:    br i1 %c, label %other, label %join.edge
; CHECK:       other:
; CHECK-NEXT:    store i32 1, ptr addrspace(131073) null
; CHECK-NEXT:    load i32, ptr addrspace(131073) null
; CHECK:       join.edge:
; CHECK-NEXT:    [[A:%.*]] = load i32, ptr addrspace(131072) null
; CHECK:         %v = phi i32 {{.*}}[[A]]
; CHECK-NOT:     slot
define spir_kernel void @triangle(ptr addrspace(1) align 4 %a, ptr addrspace(1) align 4 %b, i1 %c) {
entry:
  br i1 %c, label %other, label %join
other:
  store i32 1, ptr addrspace(1) %b
  br label %join
join:
  %p = phi ptr addrspace(1) [ %a, %entry ], [ %b, %other ]
  %v = load i32, ptr addrspace(1) %p
  call void @use(i32 %v)
  ret void
}

; CHECK-LABEL: @switch(
; CHECK-NEXT:  entry:
; CHECK-NEXT:    switch i32 %n, label %done [
; CHECK-NEXT:      i32 0, label %join.edge
; CHECK-NEXT:      i32 1, label %join.edge
; CHECK:       join.edge:
; CHECK-NEXT:    load i32, ptr addrspace(131072) null
; CHECK-NOT:     slot
define spir_kernel void @switch(ptr addrspace(1) align 4 %a, ptr addrspace(1) align 4 %b, i32 %n) {
entry:
  switch i32 %n, label %done [ i32 0, label %join  i32 1, label %join  i32 2, label %other ]
other:
  br label %join
join:
  %p = phi ptr addrspace(1) [ %a, %entry ], [ %a, %entry ], [ %b, %other ]
  %v = load i32, ptr addrspace(1) %p
  call void @use(i32 %v)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @stays(
; CHECK-NOT:     load
; CHECK:       volatile:
; CHECK-COUNT-2: load volatile i32, ptr addrspace(13107
; CHECK:       atomic:
; CHECK-COUNT-2: load atomic i32, ptr addrspace(13107
; CHECK:       written:
; CHECK:         store i32 1
; CHECK-COUNT-2: load i32, ptr addrspace(13107
; CHECK:       stopped:
; CHECK:         call void @may_not_return()
; CHECK-COUNT-2: load i32, ptr addrspace(13107
define spir_kernel void @stays(ptr addrspace(1) align 4 %a, ptr addrspace(1) align 4 %b, i32 %n) {
entry:
  switch i32 %n, label %other [ i32 0, label %volatile  i32 1, label %atomic  i32 2, label %written  i32 3, label %stopped ]
other:
  switch i32 %n, label %volatile [ i32 5, label %atomic  i32 6, label %written  i32 7, label %stopped ]
volatile:
  %p = phi ptr addrspace(1) [ %a, %entry ], [ %b, %other ]
  %v = load volatile i32, ptr addrspace(1) %p
  ret void
atomic:
  %q = phi ptr addrspace(1) [ %a, %entry ], [ %b, %other ]
  %w = load atomic i32, ptr addrspace(1) %q unordered, align 4
  call void @use(i32 %w)
  ret void
written:
  %r = phi ptr addrspace(1) [ %a, %entry ], [ %b, %other ]
  store i32 1, ptr addrspace(1) %a
  %x = load i32, ptr addrspace(1) %r
  call void @use(i32 %x)
  ret void
stopped:
  %s = phi ptr addrspace(1) [ %a, %entry ], [ %b, %other ]
  call void @may_not_return()
  %y = load i32, ptr addrspace(1) %s
  call void @use(i32 %y)
  ret void
}

declare void @use(i32)
declare void @may_not_return() memory(none) nounwind
