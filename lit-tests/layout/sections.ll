; What a pass records on a kernel or an argument appears in the report, whichever pass it was.
; RUN: %opt -passes='kerf-layout<json=->' -disable-output %s | tr -d ' \n' | FileCheck %s
; CHECK: "kind":"value",{{[^}]*}}"colour":"red"}
; CHECK-SAME: "shape":{"sides":[3,4]}
; CHECK-SAME: "sections":{"colour":1,"shape":2}

; DEFINE: %{fails} = not %opt -passes='kerf-layout<json=->' -disable-output 2>&1 | FileCheck %s --check-prefix
; RUN: sed '/^!/s/i32 0}/i32 1}/' %s | %{fails}=BROKEN
; RUN: sed '/^!/s/3,4]/3,4/' %s | %{fails}=BROKEN
; BROKEN: cannot read !kerf.sections of kernel 'k': expected a key, a version, JSON and perhaps an argument's index
; RUN: sed '/^!/s/shape/local_bytes/' %s | %{fails}=TAKEN
; TAKEN: the key 'local_bytes' is taken
; RUN: sed '/^!/s/shape/colour/' %s | %{fails}=VERSIONS
; VERSIONS: 'colour' has two versions

define spir_kernel void @k(i32 %n) !kerf.sections !{!0, !1} {
  ret void
}

!0 = !{!"shape", i32 2, !"{\22sides\22:[3,4]}"}
!1 = !{!"colour", i32 1, !"\22red\22", i32 0}
