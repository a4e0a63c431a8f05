; What the module has already is kept and used, and only what is read is added.
; RUN: %opt -passes='kerf-work-items<non-uniform;global-offset>' -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=__spirv < %t.ll

; The initializers are placeholders, which the optimiser must not believe.
; RUN: opt -passes='internalize,default<O2>' -internalize-public-api-list=ids -S %t.ll | FileCheck %s --check-prefix=KEPT
; KEPT: load {{.*}} @__spirv_GlobalInvocationId

target triple = "spir"

; A non-uniform global id does not read the offset, so the block needs no such member.
; CHECK: @__push_constants = addrspace(9) externally_initialized global { <3 x i32>, <3 x i32>, i32 }
@__push_constants = addrspace(9) global { <3 x i32>, <3 x i32>, i32 } zeroinitializer, !push_constants !0
; CHECK: @__spirv_GlobalInvocationId = addrspace(5) externally_initialized global
@__spirv_GlobalInvocationId = addrspace(5) global <3 x i32> zeroinitializer
; CHECK: @__spirv_WorkDim =

; CHECK-LABEL: define spir_func i32 @_Z12get_group_idj(
; CHECK-NEXT:    ret i32 7
; CHECK-NEXT:  }
define spir_func i32 @_Z12get_group_idj(i32 %d) {
  ret i32 7
}

; It now loads from a variable, so neither it nor a call of it is memory(none).
; CHECK-LABEL: define spir_func i32 @pure() {
; CHECK-NEXT:    load <3 x i32>, ptr addrspace(5) @__spirv_GlobalInvocationId
; CHECK-NEXT:    extractelement
; CHECK-NEXT:    load <3 x i32>, ptr addrspace(9) getelementptr {{.*}} @__push_constants, i32 0, i32 1)
define spir_func i32 @pure() memory(none) {
  %id = call spir_func i32 @_Z13get_global_idj(i32 0) memory(none)
  ret i32 %id
}

; CHECK-LABEL: define spir_func void @ids(ptr %out) {
; CHECK-NEXT:    %id = call spir_func i32 @pure(){{$}}
; CHECK:         %group = call spir_func i32 @_Z12get_group_idj(i32 0)
; CHECK-NEXT:    store volatile i32 %group
; CHECK-NEXT:    store volatile i32 1
; CHECK-NEXT:    load i32, ptr addrspace(8) @__spirv_WorkDim
define spir_func void @ids(ptr %out) memory(argmem: write) {
  %id = call spir_func i32 @pure() memory(none)
  store volatile i32 %id, ptr %out
  %group = call spir_func i32 @_Z12get_group_idj(i32 0)
  store volatile i32 %group, ptr %out
  %absent = call spir_func i32 @_Z14get_local_sizej(i32 3)
  store volatile i32 %absent, ptr %out
  %dimensions = call spir_func i32 @_Z12get_work_dimv()
  store volatile i32 %dimensions, ptr %out
  ret void
}

; CHECK-NOT: declare
declare spir_func i32 @_Z13get_global_idj(i32) memory(none)
declare spir_func i32 @_Z14get_local_sizej(i32)
declare spir_func i32 @_Z12get_work_dimv()
declare spir_func i32 @_Z12get_local_idj(i32) ; Never called.

; CHECK: !clspv.spec_constant_list = !{[[OLD:![0-9]+]], [[NEW:![0-9]+]]}
; CHECK: !clspv.next_spec_constant_id = !{[[NEXT:![0-9]+]]}
; CHECK-DAG: [[OLD]] = !{i32 3, i32 3}
; CHECK-DAG: [[NEW]] = !{i32 4, i32 20}
; CHECK-DAG: [[NEXT]] = !{i32 21}
!clspv.spec_constant_list = !{!1}
!clspv.next_spec_constant_id = !{!2}
!0 = !{i32 3, i32 4, i32 7}
!1 = !{i32 3, i32 3}
!2 = !{i32 20}
