; A kernel owns what it reaches, and says so when that is not certain.
; RUN: %opt -passes='kerf-layout<json=->' -disable-output %s | %flatten \
; RUN:   | FileCheck --implicit-check-not='local_arrays: name' %s
; RUN: not %opt -passes='kerf-layout<local-bytes=50>' -disable-output %s 2>&1 | FileCheck --check-prefix=BOUND %s

target triple = "spir64"

@even.array = internal addrspace(3) global i32 undef
@odd.array = internal addrspace(3) global i32 undef
@target.array = internal addrspace(3) global [64 x i8] undef
@other.array = internal addrspace(3) global i32 undef
@inner = internal addrspace(2) constant i32 1
@outer = internal addrspace(2) constant ptr addrspace(2) @inner
@odd.alias = internal alias void (), ptr @odd

define internal void @even() {
  store i32 0, ptr addrspace(3) @even.array
  call void @odd.alias()
  ret void
}

define internal void @odd() {
  store i32 0, ptr addrspace(4) addrspacecast (ptr addrspace(3) @odd.array to ptr addrspace(4))
  call void @even()
  ret void
}

define internal void @target() {
  store i32 0, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @target.array, i64 4)
  ret void
}

define void @never_called() {
  store i32 0, ptr addrspace(3) @other.array
  ret void
}

; Arrays have static storage, so recursion leaves the answer exact.
; CHECK-LABEL: kernel "recursive"
; CHECK: local_arrays: name="even.array"
; CHECK: local_arrays: name="odd.array"
; CHECK: upper_bound: false
define spir_kernel void @recursive() {
  call void @even()
  ret void
}

; CHECK-LABEL: kernel "mentions_only"
; CHECK:      constants: name="inner"
; CHECK-NEXT: constants: name="outer"
; CHECK:      upper_bound: false
define spir_kernel void @mentions_only(ptr addrspace(1) %out) {
  store ptr @target, ptr addrspace(1) %out
  %p = load ptr addrspace(2), ptr addrspace(2) @outer
  call void asm sideeffect "", ""()
  ret void
}

; Any function whose address is taken may be the callee, and no other.
; CHECK-LABEL: kernel "indirect"
; CHECK: local_arrays: name="even.array"
; CHECK: local_arrays: name="odd.array"
; CHECK: local_arrays: name="target.array"
; CHECK: constants: []
; CHECK: name="data" {{.*}}read=true written=true atomic=true escapes=true
; CHECK: upper_bound: true
; BOUND: kernel 'indirect' calls through a pointer, so may need up to 72 bytes of local memory
define spir_kernel void @indirect(ptr addrspace(1) %data) {
  %callee = load ptr, ptr addrspace(1) %data
  call void %callee(ptr addrspace(1) %data)
  ret void
}

declare void @elsewhere()
declare i64 @_Z13get_global_idj(i32)
define weak void @replaceable() { ret void }

; CHECK-LABEL: kernel "unlinked"
; CHECK: external_calls: ["elsewhere","replaceable"]
define spir_kernel void @unlinked() {
  call void @replaceable()
  call void @elsewhere()
  %id = call i64 @_Z13get_global_idj(i32 0)
  ret void
}
