; RUN: %opt -passes='kerf-stateful<buffer-offset>' -pass-remarks-missed=kerf -S %s 2>%t | FileCheck %s
; RUN: FileCheck --check-prefix=WHY %s < %t
target triple = "spir64"

; CHECK-LABEL: @optional_buffer(
; CHECK:         store i32 1, ptr addrspace(131072)
define spir_kernel void @optional_buffer(ptr addrspace(1) %a, i1 %c, i64 %i) {
  %p = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) null
  %q = getelementptr i32, ptr addrspace(1) %p, i64 %i
  store i32 1, ptr addrspace(1) %q
  ret void
}

; WHY: 'absolute': store stays stateless: its address may come from memory, a call or an integer
; CHECK-LABEL: @absolute(
; CHECK:         store i32 1, ptr addrspace(1) %p
define spir_kernel void @absolute(ptr addrspace(1) %a, i1 %c, i64 %address) {
  %other = getelementptr i8, ptr addrspace(1) null, i64 %address
  %p = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %other
  store i32 1, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @start_of_local_memory(
; CHECK:         store i32 1, ptr addrspace(4) %p
define spir_kernel void @start_of_local_memory(ptr addrspace(1) %a, i1 %c) {
  %global = addrspacecast ptr addrspace(1) %a to ptr addrspace(4)
  %p = select i1 %c, ptr addrspace(4) %global, ptr addrspace(4) addrspacecast (ptr addrspace(3) null to ptr addrspace(4))
  store i32 1, ptr addrspace(4) %p
  ret void
}

; WHY: 'masked': call stays stateless: 'llvm.masked.store.{{.*}}' has no stateful form
define spir_kernel void @masked(ptr addrspace(1) %a, <2 x i1> %lanes) {
  call void @llvm.masked.store.v2i32.p1(<2 x i32> zeroinitializer, ptr addrspace(1) %a, i32 4, <2 x i1> %lanes)
  ret void
}
