; RUN: split-file %s %t

;--- inherited.ll
; An old-style signature of 0 stands for slot 0's.
; RUN: %opt -passes=kerf-expand -S %t/inherited.ll | FileCheck %s
; CHECK-LABEL: define void @other.expand(
; CHECK:         call void @other(ptr %{{.*}}, i32 %x)
declare void @root(ptr, i32)
declare void @other(ptr, i32)
!\23rs_export_foreach_name = !{!0, !1}
!\23rs_export_foreach = !{!2, !3}
!0 = !{!"root"}
!1 = !{!"other"}
!2 = !{!"10"}
!3 = !{!"0"}

;--- taken.ll
; RUN: %metadata %t/taken.ll k=35 | not %opt -passes=kerf-expand -S 2>&1 | FileCheck --check-prefix=TAKEN %s
; TAKEN: error: kerf-expand: cannot expand 'k': the name 'k.expand' is taken
declare i8 @k(i8)
define void @k.expand(ptr, i32, i32, i32) {
  ret void
}

;--- declared.ll
; A declaration is a use, not a clash.
; RUN: %metadata %t/declared.ll k=35 | %opt -passes=kerf-expand -S | FileCheck --check-prefix=DECLARED %s
; DECLARED: @loop = constant ptr @k.expand
; DECLARED: define void @k.expand(
declare i8 @k(i8)
declare void @k.expand(ptr, i32, i32, i32)
@loop = constant ptr @k.expand
