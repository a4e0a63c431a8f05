; With no promise, each `store i32 1` must be promoted and each `store i32 0` must stay.
; RUN: %opt -passes='kerf-stateful,kerf-layout<json=%t.json>' -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not='store i32 0, ptr addrspace(13' < %t.ll
; Older versions of LLVM prove less.
; RUN: %if llvm22 %{ FileCheck %s --implicit-check-not='store i32 1, ptr addrspace(1)' < %t.ll %}
; RUN: FileCheck %s --check-prefix=SIZE < %t.json

target triple = "spir64"

; Only the whole sum counts, in both directions.
; CHECK-LABEL: @whole_sum(
define spir_kernel void @whole_sum(ptr addrspace(1) align 4 %a, i64 %any) {
  %up = getelementptr i32, ptr addrspace(1) %a, i64 8
  %back = getelementptr i32, ptr addrspace(1) %up, i64 -1
  store i32 1, ptr addrspace(1) %back
  %below = getelementptr i32, ptr addrspace(1) %up, i64 -9
  store i32 0, ptr addrspace(1) %below
  %there = getelementptr i32, ptr addrspace(1) %a, i64 %any
  store i32 0, ptr addrspace(1) %there
  %negated = sub i64 0, %any
  %home = getelementptr i32, ptr addrspace(1) %there, i64 %negated
  store i32 1, ptr addrspace(1) %home
  ret void
}
; SIZE-LABEL: "name": "whole_sum"
; SIZE:       "needs_size_promise": false

; 2^62 - 1 is a fine index, but four times it is -4.
; CHECK-LABEL: @index_in_range_bytes_not(
define spir_kernel void @index_in_range_bytes_not(ptr addrspace(1) align 4 %a, i64 %any) {
  %index = lshr i64 %any, 1
  %wraps = getelementptr i32, ptr addrspace(1) %a, i64 %index
  store i32 0, ptr addrspace(1) %wraps
  %other = lshr i64 %any, 2
  %cannot = getelementptr inbounds i32, ptr addrspace(1) %a, i64 %other
  store i32 1, ptr addrspace(1) %cannot
  ret void
}

; An index below 2^31 gives up to 8 GiB of bytes: only the promise on sizes makes that fit.
; CHECK-LABEL: @needs_the_promise(
define spir_kernel void @needs_the_promise(ptr addrspace(1) align 4 %a, i32 %any) {
  %index = lshr i32 %any, 1
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %index
  store i32 1, ptr addrspace(1) %p
  %beyond = getelementptr i32, ptr addrspace(1) %a, i64 1073741824
  store i32 0, ptr addrspace(1) %beyond
  ret void
}
; SIZE-LABEL: "name": "needs_the_promise"
; SIZE:       "needs_size_promise": true

; Modulo 2^32 the product and the constant cancel for %i = 2^30, but for smaller %i the address is below %a.
; CHECK-LABEL: @negative_constant(
define spir_kernel void @negative_constant(ptr addrspace(1) align 4 %a, i32 %i) {
  %index = zext i32 %i to i64
  %far = getelementptr i32, ptr addrspace(1) %a, i64 %index
  %p = getelementptr i8, ptr addrspace(1) %far, i64 -4294967296
  store i32 0, ptr addrspace(1) %p
  %large = icmp uge i32 %i, 1073741824
  br i1 %large, label %cancels, label %done
cancels:
  store i32 1, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

; CHECK-LABEL: @counters(
define spir_kernel void @counters(ptr addrspace(1) align 4 %a) {
entry:
  br label %loop
loop:
  %wraps = phi i32 [ 0, %entry ], [ %wraps.next, %loop ]
  %cannot = phi i32 [ 0, %entry ], [ %cannot.next, %loop ]
  %p = getelementptr inbounds i8, ptr addrspace(1) %a, i32 %wraps
  store i32 0, ptr addrspace(1) %p
  %q = getelementptr inbounds i8, ptr addrspace(1) %a, i32 %cannot
  store i32 1, ptr addrspace(1) %q
  %wraps.next = add i32 %wraps, 4096
  %cannot.next = add nsw i32 %cannot, 4
  %more = call i1 @more()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @conditions(
define spir_kernel void @conditions(ptr addrspace(1) align 4 %a, i32 %i) {
  %at = getelementptr inbounds i32, ptr addrspace(1) %a, i32 %i
  %before = getelementptr inbounds i32, ptr addrspace(1) %at, i64 -1
  %further = getelementptr inbounds i32, ptr addrspace(1) %at, i64 -2
  %positive = icmp sgt i32 %i, 0
  br i1 %positive, label %then, label %done
then:
  store i32 1, ptr addrspace(1) %before
  store i32 0, ptr addrspace(1) %further
  br label %done
done:
  store i32 0, ptr addrspace(1) %at
  ret void
}

; CHECK-LABEL: @assumptions(
define spir_kernel void @assumptions(ptr addrspace(1) align 4 %a, i32 %i, i32 %j) {
  %natural = icmp sge i32 %i, 0
  call void @llvm.assume(i1 %natural)
  %nearly = icmp sge i32 %j, -1
  call void @llvm.assume(i1 %nearly)
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %i
  store i32 1, ptr addrspace(1) %p
  %q = getelementptr i32, ptr addrspace(1) %a, i32 %j
  store i32 0, ptr addrspace(1) %q
  ret void
}

; The bound on ids is the pass's own assumption, and is not left for others to use.
; CHECK-LABEL: @ids(
; CHECK-NEXT:    call i64 @_Z13get_global_idj(i32 0){{$}}
define spir_kernel void @ids(ptr addrspace(1) align 4 %a) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %p = getelementptr i32, ptr addrspace(1) %a, i64 %id
  store i32 1, ptr addrspace(1) %p
  %int = trunc i64 %id to i32
  %q = getelementptr inbounds i32, ptr addrspace(1) %a, i32 %int
  store i32 0, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @walking_pointers(
define spir_kernel void @walking_pointers(ptr addrspace(1) align 4 %a, i32 %step) {
entry:
  %end = getelementptr inbounds i32, ptr addrspace(1) %a, i64 99
  %short = getelementptr inbounds i32, ptr addrspace(1) %a, i64 98
  %stride = zext i32 %step to i64
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %up = phi ptr addrspace(1) [ %a, %entry ], [ %up.next, %loop ]
  %either = phi ptr addrspace(1) [ %a, %entry ], [ %either.next, %loop ]
  %down = phi ptr addrspace(1) [ %end, %entry ], [ %down.next, %loop ]
  %past = phi ptr addrspace(1) [ %short, %entry ], [ %past.next, %loop ]
  store i32 1, ptr addrspace(1) %up
  store i32 0, ptr addrspace(1) %either
  store i32 1, ptr addrspace(1) %down
  store i32 0, ptr addrspace(1) %past
  %moves = call i1 @more()
  %moved = getelementptr inbounds i32, ptr addrspace(1) %up, i64 %stride
  %up.next = select i1 %moves, ptr addrspace(1) %moved, ptr addrspace(1) %up
  %either.next = getelementptr inbounds i32, ptr addrspace(1) %either, i32 %step
  %down.next = getelementptr i32, ptr addrspace(1) %down, i64 -1
  %past.next = getelementptr i32, ptr addrspace(1) %past, i64 -1
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Where it is defined, %q may be anywhere. On the edge to %use it is as good as %p, which walks below %a.
; CHECK-LABEL: @known_only_on_an_edge(
define spir_kernel void @known_only_on_an_edge(ptr addrspace(1) align 4 %a, i64 %i) {
entry:
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %a, %entry ], [ %next, %latch ]
  %q = getelementptr i8, ptr addrspace(1) %p, i64 %i
  %small = icmp ult i64 %i, 4
  br i1 %small, label %then, label %use
then:
  br label %use
use:
  %r = phi ptr addrspace(1) [ %q, %then ], [ %a, %loop ]
  store i32 0, ptr addrspace(1) %r
  br label %latch
latch:
  %more = call i1 @more()
  %lower = getelementptr i8, ptr addrspace(1) %p, i64 -4
  %next = select i1 %more, ptr addrspace(1) %lower, ptr addrspace(1) %p
  br label %loop
}

; `inbounds` made the wrapped address poison, and `freeze` made it an address again.
; CHECK-LABEL: @frozen(
define spir_kernel void @frozen(ptr addrspace(1) align 4 %a, i64 %any) {
  %index = lshr i64 %any, 1
  %p = getelementptr inbounds i32, ptr addrspace(1) %a, i64 %index
  %frozen = freeze ptr addrspace(1) %p
  store i32 0, ptr addrspace(1) %frozen
  ret void
}

declare i1 @more()
declare i64 @_Z13get_global_idj(i32)
