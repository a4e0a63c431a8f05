; Each line breaks the module in one way.
; RUN: %opt -passes=kerf-cpu -disable-output %s
; DEFINE: %{refuses} = not %opt -passes=kerf-cpu -disable-output 2>&1 | FileCheck %s --check-prefix

; RUN: sed 's/!"35"/!"3x"/' %s | %{refuses} NUMBER
; NUMBER: error: kerf-fuse: entry 0 of #rs_export_foreach is malformed: '3x' is not a decimal number
; RUN: sed 's/!"35"/i32 35/' %s | %{refuses} CONSTANT
; CONSTANT: entry 0 of #rs_export_foreach is malformed: operand 0 must be a string
; RUN: sed 's/= !{!0}/= !{!0, !0}/' %s | %{refuses} UNPAIRED
; UNPAIRED: #rs_export_foreach_name has 2 entries but #rs_export_foreach has 1; llvm-link drops repeated ones{{.*}} add its library or other scripts with -kerf-source
; RUN: sed 's/!"35"/!"39"/' %s | %{refuses} USER
; USER: kernel 'scale': its signature 39 has bits that it may not have (4)
; RUN: sed 's/!"35"/!"291"/' %s | %{refuses} BIT
; BIT: kernel 'scale': its signature 291 has bits that it may not have (256)
; RUN: sed 's/!"35"/!"43"/' %s | %{refuses} COORDINATE
; COORDINATE: kernel 'scale': its type float (float) does not match its signature 43
; RUN: sed 's/!"35"/!"34"/' %s | %{refuses} INPUT
; INPUT: kernel 'scale': its type float (float) does not match its signature 34
; RUN: sed 's/(float %%v) {/(float %%v, i8, i8, i8, i8, i8, i8, i8, i8) {/' %s | %{refuses} MANY
; MANY: kernel 'scale': it has 9 inputs, and the limit is 8
; RUN: sed 's/!"4", /!"start", /' %s | %{refuses} DRAFT
; DRAFT: entry 0 of #rs_export_reduce is malformed: 'start' is not a decimal number
; RUN: sed 's/, !{!"add", !"1"}, .*/}/' %s | %{refuses} SHORT
; SHORT: a reduction has 3 to 7 operands
; RUN: sed 's/!{!"add", !"1"}/!"add"/' %s | %{refuses} PAIR
; PAIR: operand 2 must be a pair of accumulator and signature
; RUN: sed 's/!"add", !"1"/!"add", !"33"/' %s | %{refuses} KERNEL-BIT
; KERNEL-BIT: reduction 'sum': its signature 33 has bits that it may not have (32)
; RUN: sed 's/!"start"}/!"begin"}/' %s | %{refuses} MISSING
; MISSING: reduction 'sum': its initializer 'begin' is not in the module
; RUN: sed 's/!"start"}/null, !"start"}/' %s | %{refuses} HELPER
; HELPER: reduction 'sum': its combiner 'start' must be void (ptr, ptr)
; RUN: sed 's/^!4 = .*/!4 = !{!"1"}/' %s | %{refuses} SLOT
; SLOT: #rs_object_slots names slot 1, which #rs_export_var does not have

define float @scale(float %v) {
  ret float %v
}
declare void @add(ptr, float)
declare void @start(ptr)

!\23rs_export_foreach_name = !{!0}
!\23rs_export_foreach = !{!1}
!\23rs_export_reduce = !{!2}
!\23rs_export_var = !{!3}
!\23rs_object_slots = !{!4}
!0 = !{!"scale"}
!1 = !{!"35"}
!2 = !{!"sum", !"4", !{!"add", !"1"}, !"start"}
!3 = !{!"image", !"20"}
!4 = !{!"0"}
