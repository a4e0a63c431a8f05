; The rarer clashes between scripts. run/scripts/linked.c runs the common ones.
; RUN: %metadata %s copy=35 invoke=go > %t.ll
; DEFINE: %{link} = %opt -passes=kerf-cpu -S

; A file that is given twice is two scripts, in this run and the next.
; RUN: %{link} -kerf-source=%t.ll -kerf-source=%t.ll -kerf-merge=f:2,1.1,1 %t.ll -o %t.once.ll
; RUN: %{link} -kerf-source=%t.ll -kerf-source=%t.ll -kerf-merge=f:2,1.1,1 %t.once.ll | FileCheck %s
; CHECK:       exportForEachCount: 5\0A0 - root\0A35 - copy\0A35 - copy.1\0A35 - copy.2\0A35 - f\0A
; CHECK-LABEL: define void @go(
; CHECK-NEXT:    rsForEachInternal{{.*}}(i32 1,
; CHECK-LABEL: define void @go.1(
; CHECK-NEXT:    rsForEachInternal{{.*}}(i32 2,
; CHECK-LABEL: define void @go.2(
; CHECK-NEXT:    rsForEachInternal{{.*}}(i32 3,
; CHECK-LABEL: @f(
; CHECK:         call i32 @copy.2(
; CHECK-NEXT:    call i32 @copy.1(
define i32 @copy(i32 %v) {
  ret i32 %v
}

define void @go(ptr %buffers) {
  call void @_Z17rsForEachInternaliP14rs_script_calliiP13rs_allocation(i32 1, ptr null, i32 1, i32 1, ptr %buffers)
  ret void
}

declare void @_Z17rsForEachInternaliP14rs_script_calliiP13rs_allocation(i32, ptr, i32, i32, ptr)

; A second graphics root is never called.
; RUN: echo 'define i32 @root() { ret i32 0 }' | %metadata %t.ll - > %t.graphics.ll
; RUN: %{link} -kerf-source=%t.graphics.ll %t.graphics.ll 2>&1 | FileCheck %s --check-prefix=ROOT
; ROOT: warning: {{.*}} an earlier script has 'root' too, so the runtime no longer calls this one's

; RUN: echo 'define i32 @init() { ret i32 0 }' | %metadata %t.ll - > %t.init.ll
; RUN: not %{link} -kerf-source=%t.init.ll %t.init.ll 2>&1 | FileCheck %s --check-prefix=INIT
; INIT: error: {{.*}} both scripts define 'init', which must be a function of type void ()

; RUN: echo '@launch = global ptr @_Z17rsForEachInternaliP14rs_script_calliiP13rs_allocation' | %metadata %t.ll - > %t.lost.ll
; RUN: not %{link} -kerf-source=%t.lost.ll %t.ll 2>&1 | FileCheck %s --check-prefix=LOST
; LOST: error: {{.*}} one use of rsForEach is no plain call with a slot; make this script the input instead
; RUN: %{link} -kerf-source=%t.ll %t.lost.ll -o /dev/null
