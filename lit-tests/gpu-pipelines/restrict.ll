; RUN: %opt -passes=kerf-restrict -S < %s > %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: %opt -passes=kerf-restrict -S < %t.ll | diff %t.ll -

target triple = "amdgcn-amd-amdhsa"

declare void @unknown()

define void @fences() {
; CHECK: fence acquire{{$}}
  fence acquire, !noalias !0
  ret void
}

; CHECK: @through_helper(ptr "kerf.restrict" %written, ptr noalias %read, ptr "kerf.restrict" %escapes)
; CHECK: call void @fences(){{$}}
define void @through_helper(ptr noalias %written, ptr noalias %read, ptr noalias %escapes) {
  %slot = alloca ptr, addrspace(5)
  store ptr %read, ptr addrspace(5) %slot
  call void @fences(), !noalias !0
  %from = load ptr, ptr addrspace(5) %slot
  %value = load i32, ptr %from
  store i32 %value, ptr %written
  call void @relaxed(ptr %escapes)
  ret void
}

; CHECK: @calls_unknown(ptr "kerf.restrict" %p)
define void @calls_unknown(ptr noalias %p) {
  store i32 0, ptr %p
  call void @unknown()
  ret void
}

; CHECK: @ordering(ptr "kerf.restrict" %p)
define void @ordering(ptr noalias %p) {
  %old = atomicrmw add ptr %p, i32 1 acq_rel
  ret void
}

; CHECK: @relaxed(ptr noalias %p)
define void @relaxed(ptr noalias %p) {
  %old = atomicrmw add ptr %p, i32 1 monotonic
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
