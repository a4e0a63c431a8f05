; Every way in which RenderScript's front end has listed kernels and reductions.
; RUN: split-file %s %t

;--- unnamed.ll
; Signatures without names mean one kernel, root.
; RUN: %opt -passes=kerf-cpu -S %t/unnamed.ll | FileCheck --check-prefix=UNNAMED %s
; UNNAMED: exportForEachCount: 1\0A3 - root\0A
; UNNAMED: define void @root.expand(
define void @root(ptr %in, ptr %out) {
  ret void
}
!\23rs_export_foreach = !{!0}
!0 = !{!"3"}

;--- version0.ll
; RUN: %opt -passes=kerf-cpu -S %t/version0.ll | FileCheck --check-prefix=OLDEST %s
; RUN: sed 's/23rs_wrapper/23pragma/' %t/version0.ll | %opt -passes=kerf-cpu -S | FileCheck --check-prefix=OLDEST %s
; RUN: sed 's/!"0"/!"2400"/' %t/version0.ll | %opt -passes=kerf-cpu -S | FileCheck --check-prefix=LATER %s
; OLDEST: exportForEachCount: 1\0A31 - root\0A
; OLDEST: call void @root(ptr %{{.*}}, ptr %{{.*}}, ptr %{{.*}}, i32 %x, i32 %y)
; LATER: exportForEachCount: 0\0A
; LATER-NOT: expand
define void @root(ptr %in, ptr %out, ptr %user, i32 %x, i32 %y) {
  ret void
}
!\23rs_wrapper = !{!0}
!0 = !{!"0", !"3"}

;--- 2016.ll
; RUN: %opt -passes=kerf-cpu,kerf-internalize -S %t/2016.ll | FileCheck --check-prefix=BOTH %s
; BOTH: exportReduceCount: 1\0Aminus\0AexportReduceNewCount: 1\0A1 - 4 - sum - . - add - add.combiner - . - .\0A
; BOTH: define void @add.combiner(
; BOTH: define void @add.expand(ptr {{.*}}%p, i32 %x1, i32 %x2, ptr {{.*}}%accum)
; BOTH: define void @minus.expand(ptr %in, ptr %out, i32 %len)
define i32 @minus(i32 %a, i32 %b) {
  %r = sub i32 %a, %b
  ret i32 %r
}
define internal void @add(ptr %sum, i32 %v) {
  %old = load i32, ptr %sum
  %new = add i32 %old, %v
  store i32 %new, ptr %sum
  ret void
}
!\23rs_export_reduce = !{!0}
!\23rs_export_reduce_new = !{!1}
!0 = !{!"minus"}
!1 = !{!"sum", !"4", !{!"add", !"1"}}

;--- deleted.ll
; After optimisation the lists name functions that are gone.
; RUN: %opt -passes=kerf-cpu -S %t/deleted.ll | FileCheck --check-prefix=DELETED %s
; DELETED: 35 - gone\0A
; DELETED-NOT: define
!\23rs_export_foreach_name = !{!0}
!\23rs_export_foreach = !{!1}
!\23rs_export_reduce = !{!2}
!0 = !{!"gone"}
!1 = !{!"35"}
!2 = !{!"sum", !"4", !{!"add", !"1"}, !"start"}
