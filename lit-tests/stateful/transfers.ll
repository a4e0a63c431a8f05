; RUN: %opt -passes=kerf-stateful -S %s | FileCheck %s --implicit-check-not='ptr addrspace(1) %{{.*}}, align'

target triple = "spir64"

; CHECK-LABEL: @short_move(
; CHECK-NEXT:    load volatile <4 x i32>, ptr addrspace(131072) null, align 8
; CHECK-NEXT:    load volatile i32, {{.*}} (i32 16 to {{.*}}, align 4
; CHECK-NEXT:    load volatile i8, {{.*}} (i32 20 to
; CHECK-COUNT-3: store volatile {{.*}} ptr addrspace(131073)
; CHECK-NEXT:    ret void
define spir_kernel void @short_move(ptr addrspace(1) align 8 %from, ptr addrspace(1) align 4 %to) {
  call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) align 4 %to, ptr addrspace(1) align 8 %from, i64 21, i1 true)
  ret void
}

; CHECK-LABEL: @any_length(
; CHECK:       wide:
; CHECK:         store <4 x i32> {{.*}}, ptr addrspace(131072)
; CHECK:       rest:
; CHECK:         store i8 {{.*}}, ptr addrspace(131072)
define spir_kernel void @any_length(ptr addrspace(1) align 4 %to, i8 %byte, i32 %length) {
  call void @llvm.memset.p1.i32(ptr addrspace(1) %to, i8 %byte, i32 %length, i1 false)
  ret void
}

; CHECK-LABEL: @no_buffer(
; CHECK:         call void @llvm.memcpy.p3.p3.i64(
define spir_kernel void @no_buffer(ptr addrspace(1) align 4 %a, ptr addrspace(3) %to, ptr addrspace(3) %from) {
  call void @llvm.memcpy.p3.p3.i64(ptr addrspace(3) %to, ptr addrspace(3) %from, i64 32, i1 false)
  store i32 1, ptr addrspace(1) %a
  ret void
}
