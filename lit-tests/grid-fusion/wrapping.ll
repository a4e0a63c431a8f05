; Values that wrap, where the polynomial that stands for them does not.
; DEFINE: %{fuse} = %opt -passes=kerf-fuse -disable-output %s
target triple = "spir64"

declare i64 @_Z13get_global_idj(i32)

define spir_kernel void @quad(ptr addrspace(1) %out) {
  %i = call i64 @_Z13get_global_idj(i32 0)
  %own = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %i
  store i32 0, ptr addrspace(1) %own
  ret void
}

; for (char j = 0; j != n; ++j) does not stop at (char)n, unless n is a char too.
; RUN: not %{fuse} -kerf-plan='F = counts(t, d, n, 1023); quad(t)' 2>&1 | FileCheck %s --check-prefix=RACE
; RUN: %{fuse} -kerf-plan='F = counts(t, d, n, 127); quad(t)'
; RACE: 'quad' may overwrite bytes of 't' that another work-item writes
define spir_kernel void @counts(ptr addrspace(1) %out, ptr addrspace(1) %stop, i32 %any, i32 %mask) {
entry:
  %i = call i64 @_Z13get_global_idj(i32 0)
  %own = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %i
  %n = and i32 %any, %mask
  %low = trunc i32 %n to i8
  %some = icmp sgt i8 %low, 0
  %few = icmp slt i8 %low, 5
  %enters = and i1 %some, %few
  br i1 %enters, label %loop, label %done
loop:
  %j = phi i8 [ 0, %entry ], [ %next, %loop ]
  %at = zext i8 %j to i64
  %byte = getelementptr inbounds i8, ptr addrspace(1) %own, i64 %at
  store i8 1, ptr addrspace(1) %byte
  %next = add i8 %j, 1
  %wide = sext i8 %next to i32
  %more = icmp ne i32 %wide, %n
  %flag = getelementptr inbounds i8, ptr addrspace(1) %stop, i64 %at
  %allowed = load i1, ptr addrspace(1) %flag
  %again = and i1 %more, %allowed
  br i1 %again, label %loop, label %done
done:
  ret void
}

; A frozen sum may have overflowed, and be negative.
; RUN: not %{fuse} -kerf-plan='F = frozen(t, y, k); quad(t)' 2>&1 | FileCheck %s --check-prefix=RACE
define spir_kernel void @frozen(ptr addrspace(1) %out, ptr addrspace(1) %other, i32 %k) {
  %i = call i64 @_Z13get_global_idj(i32 0)
  %id = trunc i64 %i to i32
  %sum = add nsw i32 %id, 2147483647
  %fixed = freeze i32 %sum
  %part = udiv i32 %fixed, %k
  %own = getelementptr inbounds i32, ptr addrspace(1) %other, i64 %i
  store i32 %part, ptr addrspace(1) %own
  %wrapped = icmp slt i32 %fixed, 0
  %index = select i1 %wrapped, i64 0, i64 %i
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %index
  store i32 1, ptr addrspace(1) %to
  ret void
}

; With k = -1 the index wraps in every work-item but the first. The wide path is taken only where it does not.
; RUN: %opt -passes=kerf-fuse -pass-remarks=kerf -kerf-plan='F = shifts(x, y, k); coarsen 4' -S %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=WIDE
; WIDE:       launch it with 1/4 of the work-groups in dimension 0{{$}}
; WIDE-LABEL: void @F(
; WIDE:       icmp {{.*}} i64 %{{.*}}, 42949672{{..$}}
; WIDE:       load <4 x i32>
define spir_kernel void @shifts(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %k) {
  %i = call i64 @_Z13get_global_idj(i32 0)
  %id = trunc i64 %i to i32
  %sum = add i32 %id, %k
  %index = zext i32 %sum to i64
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %index
  %value = load i32, ptr addrspace(1) %from
  %own = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %i
  store i32 %value, ptr addrspace(1) %own
  ret void
}
