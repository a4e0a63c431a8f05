; A builtin that is used other than by a plain call gets a body.
; RUN: %opt -passes=kerf-work-items -S %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

@table = addrspace(1) global ptr @_Z12get_local_idj

; CHECK-LABEL: define internal i64 @_Z12get_local_idj(i32 %0)
; CHECK:         workitem.id.x
; CHECK:         workitem.id.y
; CHECK:         workitem.id.z
; CHECK:         icmp eq i32 %0, 2
declare hidden i64 @_Z12get_local_idj(i32)

; The back end would not pass the id to a function that claims not to need it.
; CHECK-LABEL: define i64 @direct() {
; CHECK-NEXT:    workitem.id.y
define i64 @direct() "amdgpu-no-workitem-id-y" {
  %id = call i64 @_Z12get_local_idj(i32 1)
  ret i64 %id
}

; CHECK-LABEL: define i64 @caller() {
define i64 @caller() "amdgpu-no-workitem-id-y" {
  %id = call i64 @direct()
  ret i64 %id
}
