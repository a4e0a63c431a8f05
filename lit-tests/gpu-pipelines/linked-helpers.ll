; A library's builtin may lead to another through a helper. It is replaced all the same, and never copied for a size.
; RUN: %opt -passes=kerf-nvptx -S %s | FileCheck %s --implicit-check-not=_Z

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @sized(
; CHECK:         mul nuw i64 {{.*}}, 64
define ptx_kernel void @sized(ptr %out) !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  %id = call i64 @_Z13get_global_idj(i32 0)
  store i64 %id, ptr %out
  ret void
}

; CHECK-LABEL: @unsized(
; CHECK:         @llvm.nvvm.read.ptx.sreg.ntid.x()
define ptx_kernel void @unsized(ptr %out) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  store i64 %id, ptr %out
  ret void
}

define internal i64 @_Z13get_global_idj(i32 %d) {
  %id = call i64 @library_helper(i32 %d)
  ret i64 %id
}

define internal i64 @library_helper(i32 %d) {
  %id = call i64 @_Z12get_local_idj(i32 %d)
  ret i64 %id
}

declare i64 @_Z12get_local_idj(i32)
