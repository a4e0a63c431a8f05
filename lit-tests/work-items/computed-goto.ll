; A copy of this helper would jump into the original, so it and its callees keep reading the size.
; RUN: %opt -passes=kerf-work-items -S %s | FileCheck %s --implicit-check-not=define

target triple = "nvptx64-nvidia-cuda"

@label = internal constant ptr blockaddress(@jumps, %there)

declare i64 @_Z14get_local_sizej(i32)

; CHECK:      define internal i64 @size(
; CHECK-NEXT:   @llvm.nvvm.read.ptx.sreg.ntid.x()
define internal i64 @size() {
  %size = call i64 @_Z14get_local_sizej(i32 0)
  ret i64 %size
}

; CHECK: define i64 @jumps(
define i64 @jumps() {
  %target = load ptr, ptr @label
  indirectbr ptr %target, [label %there]
there:
  %size = call i64 @size()
  ret i64 %size
}

; CHECK: define ptx_kernel void @k(
define ptx_kernel void @k(ptr %out) !reqd_work_group_size !{i32 4, i32 1, i32 1} {
  %size = call i64 @jumps()
  store i64 %size, ptr %out
  ret void
}
