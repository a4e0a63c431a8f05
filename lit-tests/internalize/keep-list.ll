; RUN: %opt -passes=kerf-cpu,kerf-internalize -mtriple=armv7-none-linux-gnueabi -S %s | FileCheck --check-prefixes=CHECK,ARM %s
; RUN: %opt -passes=kerf-cpu,kerf-internalize -mtriple=i686-linux-gnu -S %s | FileCheck --check-prefixes=CHECK,X86 %s

; A module that is no script is left alone.
; RUN: grep -v '^!.23' %s | %opt -passes=kerf-internalize -S | FileCheck --check-prefix=PLAIN %s
; PLAIN: define linkonce_odr void @helper(

$helper = comdat any

; CHECK: @gain = global
; CHECK: @cache = internal global
; CHECK: @.rs.global_entries = constant
; CHECK: @.rs.reduce_fn.add = internal global
; CHECK: @llvm.used = appending global
; CHECK: @.rs.info = constant
@gain = global float 0.0
@cache = global i32 0
@.rs.global_entries = constant i32 0
@.rs.reduce_fn.add = global ptr @add
@llvm.used = appending global [1 x ptr] [ptr @cache], section "llvm.metadata"

; CHECK: define void @init(
; CHECK: define void @.rs.dtor(
; CHECK: define void @reset(
; CHECK: define internal void @helper() {
; ARM:   define internal void @__truncxfhf2(
; X86:   define void @__truncxfhf2(
; CHECK: declare void @runtime(
define void @init() { ret void }
define void @.rs.dtor() { ret void }
define void @reset() { ret void }
define linkonce_odr void @helper() comdat { ret void }
define void @__truncxfhf2() { ret void }
declare void @runtime()

; CHECK: define internal i8 @copy(
; CHECK: define internal void @add(
; CHECK: define dso_local void @start(
; CHECK: define dso_local void @finish(
; CHECK: define internal i1 @halt(
; CHECK: define void @add.combiner(
; CHECK: define void @copy.expand(
; CHECK: define void @add.expand(
define i8 @copy(i8 %v) { ret i8 %v }
define void @add(ptr, i32) { ret void }
define internal void @start(ptr) { ret void }
define internal void @finish(ptr, ptr) { ret void }
define i1 @halt(ptr) { ret i1 false }

!\23rs_export_var = !{!0}
!\23rs_export_func = !{!1}
!\23rs_export_foreach_name = !{!2}
!\23rs_export_foreach = !{!3}
!\23rs_export_reduce = !{!4}
!0 = !{!"gain", !"1"}
!1 = !{!"reset"}
!2 = !{!"copy"}
!3 = !{!"35"}
!4 = !{!"sum", !"4", !{!"add", !"1"}, !"start", null, !"finish", !"halt"}
