; RUN: split-file %s %t
; RUN: llvm-as %t/second.ll -o %t/second.bc
; DEFINE: %{plans} = -kerf-source=%t/second.bc -kerf-merge=chain:1,1.0,1 -kerf-invoke=again:1,0
; RUN: %opt -passes=kerf-cpu %{plans} -S %t/first.ll | tee %t/once.ll | FileCheck %s
; RUN: %opt -passes=kerf-cpu,kerf-cpu %{plans} -S %t/first.ll | diff %t/once.ll -

; Slots index each file's own list. The dummy root appears once, object slots are rebased, the second file's internal
; accumulator is followed through its rename, and one relaxed script does not relax the other.
; CHECK:      exportVarCount: 3\0Again\0Aimage\0Aother\0A
; CHECK-SAME: exportFuncCount: 2\0Areset\0Aagain\0A
; CHECK-SAME: exportForEachCount: 4\0A0 - root\0A35 - scale\0A35 - negate\0A35 - chain\0A
; CHECK-SAME: exportReduceCount: 2\0A1 - 4 - any - . - acc - acc.combiner - . - .\0A1 - 4 - all - . - acc.1 - acc.1.combiner - . - .\0A
; CHECK-SAME: objectSlotCount: 2\0A1\0A2\0A
; CHECK-SAME: pragmaCount: 1\0Aversion - 1\0AisThreadable: no\0A
; CHECK:      define internal void @acc.1(
; CHECK:        and i32
; CHECK:      @chain(float %DataIn)
; CHECK-NEXT: entry:
; CHECK-NEXT:   call float @negate(
; CHECK-NEXT:   call float @scale(

; DEFINE: %{refuses} = -passes=kerf-fuse -disable-output %t/first.ll 2>&1 | FileCheck %s --check-prefix
; RUN: not %opt -kerf-source=%t/absent.bc %{refuses} ABSENT
; ABSENT: error: kerf-fuse: -kerf-source={{.*}}absent.bc: Could not open input file
; RUN: grep -v '^!' %t/first.ll > %t/library.ll && not %opt -kerf-source=%t/library.ll %{refuses} CLASH
; CLASH: -kerf-source={{.*}}library.ll: Linking globals named '{{.*}}': symbol multiply defined!; rename that symbol
; RUN: sed s/armv7/aarch64/ %t/second.ll > %t/wide.ll && not %opt -kerf-source=%t/wide.ll %{refuses} TRIPLE
; TRIPLE: it is for aarch64, but the input is for armv7
; RUN: echo nonsense > %t/bad.ll && not %opt -kerf-source=%t/bad.ll %{refuses} SYNTAX
; SYNTAX: bad.ll: line 1: expected top-level entity

; A refused plan leaves the files unlinked.
; RUN: not %clang -w --target=armv7-none-linux-gnueabi -S -mllvm -kerf-source=%t/second.ll -mllvm -kerf-merge=f:1,0 \
; RUN:   -mllvm -print-after=kerf-fuse %t/first.ll -o %t/out 2>&1 | FileCheck --check-prefix=UNLINKED %s
; UNLINKED:     IR Dump After kerf-fuse
; UNLINKED-NOT: negate

;--- first.ll
target triple = "armv7-none-linux-gnueabi"
@gain = global float 0.0
@image = global ptr null
define float @scale(float %v) {
  %r = fmul float %v, 2.0
  ret float %r
}
define internal void @acc(ptr %data, i32 %v) {
  %old = load i32, ptr %data
  %new = or i32 %old, %v
  store i32 %new, ptr %data
  ret void
}
!\23pragma = !{!0, !1}
!\23rs_export_var = !{!2, !3}
!\23rs_object_slots = !{!4}
!\23rs_export_foreach_name = !{!5, !6}
!\23rs_export_foreach = !{!7, !8}
!\23rs_export_reduce = !{!9}
!0 = !{!"version", !"1"}
!1 = !{!"rs_fp_relaxed", !""}
!2 = !{!"gain", !"1"}
!3 = !{!"image", !"20"}
!4 = !{!"1"}
!5 = !{!"root"}
!6 = !{!"scale"}
!7 = !{!"0"}
!8 = !{!"35"}
!9 = !{!"any", !"4", !{!"acc", !"1"}}

;--- second.ll
target triple = "armv7-none-linux-gnueabi"
@other = global ptr null
define float @negate(float %v) {
  %r = fneg float %v
  ret float %r
}
define void @reset() {
  ret void
}
define internal void @acc(ptr %data, i32 %v) {
  %old = load i32, ptr %data
  %new = and i32 %old, %v
  store i32 %new, ptr %data
  ret void
}
!\23pragma = !{!0}
!\23rs_export_var = !{!1}
!\23rs_object_slots = !{!2}
!\23rs_export_func = !{!3}
!\23rs_export_foreach_name = !{!4, !5}
!\23rs_export_foreach = !{!2, !6}
!\23rs_export_reduce = !{!7}
!\23rs_is_threadable = !{!8}
!0 = !{!"version", !"1"}
!1 = !{!"other", !"20"}
!2 = !{!"0"}
!3 = !{!"reset"}
!4 = !{!"root"}
!5 = !{!"negate"}
!6 = !{!"35"}
!7 = !{!"all", !"4", !{!"acc", !"1"}}
!8 = !{!"no"}
