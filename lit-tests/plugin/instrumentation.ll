; The host's instrumentation sees kerf's passes under their own names.

; RUN: %opt -passes=kerf-cpu -print-after=kerf-fuse -disable-output %s 2>&1 | FileCheck --check-prefix=AFTER %s
; RUN: %clang -w -c -mllvm -print-after=kerf-fuse %s -o %t.o 2>&1 | FileCheck --check-prefix=AFTER %s
; AFTER: IR Dump After kerf-fuse on
; AFTER-NOT: IR Dump

; RUN: %opt -passes=kerf-cpu -time-passes -disable-output %s 2>&1 | FileCheck --check-prefix=TIME %s
; TIME: %) {{.*}} kerf-expand

; opt fails if what it prints does not parse again.
; RUN: %opt -passes='kerf-cpu<stream-bytes=64>,default<O1>' -print-pipeline-passes -disable-output %s \
; RUN:   | FileCheck --check-prefix=PIPELINE %s
; PIPELINE: kerf-fuse,kerf-combiner,kerf-expand<stream-bytes=64>,kerf-embed-info,{{.*}}kerf-early,{{.*}}kerf-late

; RUN: %opt -passes='lto<O2>' -print-pipeline-passes -disable-output %s | FileCheck --check-prefix=LINK %s
; LINK: kerf-linked,{{.*}}kerf-late

; RUN: %opt -passes=kerf-cpu -pass-remarks-output=%t.yaml -disable-output %s && FileCheck --check-prefix=RECORD %s < %t.yaml
; RECORD:      --- !Passed
; RECORD-NEXT: Pass: kerf
; RECORD-NEXT: Name: TunedLoop

; RUN: %opt -passes='print<kerf-help>' -disable-output %s 2>&1 | FileCheck --check-prefix=HELP %s
; HELP:      kerf-fuse Fuse kernels
; HELP-NEXT:   name=NAME The fused kernel's name
; HELP:      kerf-vulkan

define float @twice(float %v) {
  %r = fadd float %v, %v
  ret float %r
}

!\23rs_export_foreach_name = !{!0}
!\23rs_export_foreach = !{!1}
!0 = !{!"twice"}
!1 = !{!"35"}
