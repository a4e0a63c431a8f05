; A loop replaces a declaration of its name, unless that declaration is a kernel itself.
; RUN: %opt -passes=kerf-expand -S %s | FileCheck %s
; RUN: sed 's/other/scale.expand/' %s | not %opt -passes=kerf-expand -disable-output 2>&1 | FileCheck %s --check-prefix CLASH

; CHECK: define void @scale.expand(
; CHECK: define void @other.expand(
; CLASH: error: kerf-expand: 'scale.expand' has the name of a function that kerf generates; rename it

define i32 @scale(i32 %v) {
  ret i32 %v
}

declare void @other(ptr, i32, i32, i32)

!\23rs_export_foreach_name = !{!0, !1}
!\23rs_export_foreach = !{!2, !3}
!0 = !{!"scale"}
!1 = !{!"other"}
!2 = !{!"35"}
!3 = !{!"89"}
