; RUN: %opt -passes=kerf-embed-info,kerf-embed-info -S %s | sed 's/\\0A/|\n/g' | FileCheck --strict-whitespace %s
; CHECK:{{^}}@.rs.info = constant [{{[0-9]+}} x i8] c"exportVarCount: 2|
; CHECK-NEXT:gain|
; CHECK-NEXT:image|
; CHECK-NEXT:exportFuncCount: 0|
; CHECK-NEXT:exportForEachCount: 2|
; CHECK-NEXT:0 - root|
; CHECK-NEXT:35 - scale|
; CHECK-NEXT:exportReduceCount: 2|
; CHECK-NEXT:1 - 40 - bounds - . - grow - grow.combiner - . - .|
; CHECK-NEXT:9 - 8 - best - start - pick - join - finish - halt|
; CHECK-NEXT:objectSlotCount: 1|
; CHECK-NEXT:1|
; CHECK-NEXT:pragmaCount: 2|
; CHECK-NEXT:version - 1|
; CHECK-NEXT:rs_fp_relaxed - |
; CHECK-NEXT:isThreadable: no|
; CHECK-NEXT:buildChecksum: 12ab|
; CHECK-NEXT:versionInfo: 2|
; CHECK-NEXT:bcc - {{[0-9]+\.[0-9]+\.[0-9]+}}|
; CHECK-NEXT:slang - 3.8.1|
; CHECK-NEXT:\00"
; CHECK-NOT:.rs.info

; RUN: grep -vE '^!(.23rs_(is|build)|slang)' %s | %opt -passes=kerf-embed-info -S | FileCheck --check-prefix=DEFAULTS %s
; DEFAULTS: \0AisThreadable: yes\0AbuildChecksum: abadcafe\0AversionInfo: 2\0A{{.*}}\0Aslang - .\0A\00"

; DEFINE: %{refuses} = not %opt -passes=kerf-embed-info -disable-output 2>&1 | FileCheck %s --check-prefix
; RUN: sed 's/!"gain"/!"the gain"/' %s | %{refuses} SPACE
; SPACE: error: kerf-embed-info: the loader cannot read the name 'the gain'
; RUN: sed 's/!"version", !"1"/!"version", !"1\\0AisThreadable: yes"/' %s | %{refuses} LINE
; RUN: sed -E 's/!"(gain)"/!"\1\1\1\1\1\1\1\1"/; s/!"((gain)+)"/!"\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1"/' %s | %{refuses} LINE
; LINE: as one line of 499 characters

!\23pragma = !{!0, !1}
!\23rs_export_var = !{!2, !3}
!\23rs_object_slots = !{!4}
!\23rs_export_foreach_name = !{!5, !6}
!\23rs_export_foreach = !{!7, !8}
!\23rs_export_reduce = !{!9, !10}
!\23rs_is_threadable = !{!11, !12}
!\23rs_build_checksum = !{!13}
!slang.llvm.version = !{!14}
!0 = !{!"version", !"1"}
!1 = !{!"rs_fp_relaxed", !""}
!2 = !{!"gain", !"1"}
!3 = !{!"image", !"20"}
!4 = !{!"1"}
!5 = !{!"root"}
!6 = !{!"scale"}
!7 = !{!"0"}
!8 = !{!"35"}
!9 = !{!"bounds", !"40", !{!"grow", !"1"}}
!10 = !{!"best", !"8", !{!"pick", !"9"}, !"start", !"join", !"finish", !"halt"}
!11 = !{!"no"}
!12 = !{!"yes"}
!13 = !{!"12ab"}
!14 = !{!"3.8.1"}
