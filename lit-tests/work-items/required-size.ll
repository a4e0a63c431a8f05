; A required size folds into exactly the code that runs with it.
; RUN: %opt -passes=kerf-work-items -S %s | FileCheck %s
; RUN: %opt -passes=kerf-work-items %s | llc -mcpu=sm_70 | FileCheck %s --check-prefix=PTX
; RUN: %opt -passes='kerf-work-items<non-uniform>' -S %s | FileCheck %s --check-prefix=RAGGED
; RUN: %opt -passes='kerf-work-items<non-uniform>' %s | llc -mcpu=sm_70 | FileCheck %s --check-prefix=RAGGED-PTX

target triple = "nvptx64-nvidia-cuda"

; PTX-LABEL: .entry wide(
; PTX: .reqntid 64, 1, 1
; RAGGED-PTX-NOT: .reqntid
; RAGGED-PTX: .maxntid 64, 1, 1
; RAGGED-PTX-NOT: .reqntid
; CHECK-LABEL: @wide(
; CHECK-NEXT:    call void @shared(
; CHECK-NEXT:    call void @with_unsized.64x1x1(
; CHECK-NEXT:    call void @exported.64x1x1(
; CHECK-NEXT:    call void @pointed_at.64x1x1(
; CHECK-NEXT:    call void @replaceable(
; CHECK-NEXT:    call void @indifferent(
define ptx_kernel void @wide(ptr %out) !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  call void @shared(ptr %out)
  call void @with_unsized(ptr %out)
  call void @exported(ptr %out)
  call void @pointed_at(ptr %out)
  call void @replaceable(ptr %out)
  call void @indifferent(ptr %out)
  ret void
}

; CHECK-LABEL: @also_wide(
; CHECK-NEXT:    call void @exported.64x1x1(
; CHECK-NEXT:    call {{.*}} @llvm.nvvm.read.ptx.sreg.tid.x(), !range [[BELOW_64:![0-9]+]]
; CHECK:         store i64 0,
; RAGGED-LABEL: @also_wide(
; RAGGED:        call {{.*}} @llvm.nvvm.read.ptx.sreg.ntid.x(), !range [[UP_TO_64:![0-9]+]]
; RAGGED:        store i64 64,
; RAGGED: [[UP_TO_64]] = !{i32 1, i32 65}
define ptx_kernel void @also_wide(ptr %out) !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  call void @exported(ptr %out)
  %x = call i64 @_Z12get_local_idj(i32 0)
  store i64 %x, ptr %out
  %y = call i64 @_Z12get_local_idj(i32 1)
  store i64 %y, ptr %out
  %size = call i64 @_Z14get_local_sizej(i32 0)
  store i64 %size, ptr %out
  %enqueued = call i64 @_Z23get_enqueued_local_sizej(i32 0)
  store i64 %enqueued, ptr %out
  ret void
}

; PTX-LABEL: .entry square(
; PTX: .reqntid 8, 8, 1
; CHECK-LABEL: @square(
; CHECK-NEXT:    call void @shared.8x8x1(
define ptx_kernel void @square(ptr %out) !reqd_work_group_size !{i32 8, i32 8, i32 1} {
  call void @shared(ptr %out)
  ret void
}

; PTX-LABEL: .entry unsized(
; PTX-NOT: .reqntid
; CHECK-LABEL: @unsized(
; CHECK-NEXT:    call void @with_unsized(
define ptx_kernel void @unsized(ptr %out) {
  call void @with_unsized(ptr %out)
  store ptr @pointed_at, ptr %out
  ret void
}

; CHECK-LABEL: define internal void @shared(
; CHECK-NEXT:    call void @recursive(
define internal void @shared(ptr %out) {
  call void @recursive(ptr %out)
  ret void
}

; CHECK-LABEL: define internal void @recursive(
; CHECK-NEXT:    store i64 64,
; CHECK-NEXT:    call void @shared(
define internal void @recursive(ptr %out) {
  %size = call i64 @_Z14get_local_sizej(i32 0)
  store i64 %size, ptr %out
  call void @shared(ptr %out)
  ret void
}

; CHECK-LABEL: define internal void @with_unsized(
; CHECK-NEXT:    sreg.ntid.x(), !range [[UP_TO_1024:![0-9]+]]
define internal void @with_unsized(ptr %out) {
  %size = call i64 @_Z14get_local_sizej(i32 0)
  store i64 %size, ptr %out
  ret void
}

; CHECK-LABEL: define void @exported(
; CHECK-NEXT:    call void @behind_exported(
define void @exported(ptr %out) {
  call void @behind_exported(ptr %out)
  ret void
}

; CHECK-LABEL: define internal void @behind_exported(
; CHECK-NEXT:    sreg.ntid.x()
define internal void @behind_exported(ptr %out) {
  %size = call i64 @_Z14get_local_sizej(i32 0)
  store i64 %size, ptr %out
  ret void
}

; CHECK-LABEL: define internal void @pointed_at(
; CHECK-NEXT:    sreg.ntid.x()
define internal void @pointed_at(ptr %out) {
  %size = call i64 @_Z14get_local_sizej(i32 0)
  store i64 %size, ptr %out
  ret void
}

; CHECK-LABEL: define weak void @replaceable(
; CHECK-NEXT:    sreg.ntid.x()
define weak void @replaceable(ptr %out) {
  %size = call i64 @_Z14get_local_sizej(i32 0)
  store i64 %size, ptr %out
  ret void
}

define void @indifferent(ptr %out) {
  %group = call i64 @_Z12get_group_idj(i32 0)
  store i64 %group, ptr %out
  ret void
}

; CHECK-LABEL: define internal void @behind_exported.64x1x1(
; CHECK-NEXT:    store i64 64,
; CHECK-LABEL: define internal void @recursive.8x8x1(
; CHECK-NEXT:    store i64 8,
; CHECK-NEXT:    call void @shared.8x8x1(

; CHECK-DAG: [[BELOW_64]] = !{i32 0, i32 64}
; CHECK-DAG: [[UP_TO_1024]] = !{i32 1, i32 1025}

declare i64 @_Z12get_local_idj(i32)
declare i64 @_Z12get_group_idj(i32)
declare i64 @_Z14get_local_sizej(i32)
declare i64 @_Z23get_enqueued_local_sizej(i32)
