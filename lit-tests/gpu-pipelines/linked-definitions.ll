; The pipelines replace a library's definition, which clang makes internal, but not the user's own.
; RUN: %opt -passes=kerf-nvptx -pass-remarks-missed=kerf -S %s 2>%t | FileCheck %s --implicit-check-not=get_local_id
; RUN: FileCheck %s --check-prefix=WHY < %t
; WHY: get_group_id keeps the module's own definition

; The pass alone leaves both.
; RUN: opt -S %s -o %t.ll && %opt -passes=kerf-work-items -S %s | diff %t.ll -

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @k(
; CHECK-NEXT:    @llvm.nvvm.read.ptx.sreg.tid.x()
; CHECK:         call i64 @_Z12get_group_idj(i32 0)
define ptx_kernel void @k(ptr %out) {
  %local = call i64 @_Z12get_local_idj(i32 0)
  %group = call i64 @_Z12get_group_idj(i32 0)
  %sum = add i64 %local, %group
  store i64 %sum, ptr %out
  ret void
}

define internal i64 @_Z12get_local_idj(i32 %d) {
  ret i64 5
}

define i64 @_Z12get_group_idj(i32 %d) {
  ret i64 7
}
