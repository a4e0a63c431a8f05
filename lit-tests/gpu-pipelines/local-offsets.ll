; RUN: %opt -passes=kerf-local-arguments -S %s | FileCheck %s
; RUN: %opt -passes='kerf-local-arguments,default<O2>' -kerf-reflect=- -disable-output %s \
; RUN:   | %python -m json.tool --compact | FileCheck %s --check-prefix=REPORT

target triple = "nvptx64-nvidia-cuda"

; No offset could align a pointer better than the memory that it is added to.
; CHECK: @__kerf_local_memory = external addrspace(3) global [0 x i8], align 512

; The optimiser may mix the offsets, and the report still follows each.
; REPORT:      "name":"a",{{[^}]*}}"read":true,"written":false,"atomic":false,"escapes":false
; REPORT-SAME: "name":"b",{{[^}]*}}"read":true,"written":true,"atomic":true,"escapes":false
; REPORT-SAME: "name":"idle",{{[^}]*}}"read":false,"written":false
; REPORT-SAME: "name":"lost",{{[^}]*}}"escapes":true
define ptx_kernel void @k(ptr addrspace(3) align 512 %a, ptr addrspace(3) %b, ptr addrspace(3) %idle,
                          ptr addrspace(3) %lost, ptr %out, i1 %which) {
  %either = select i1 %which, ptr addrspace(3) %a, ptr addrspace(3) %b
  %value = load i32, ptr addrspace(3) %either
  atomicrmw add ptr addrspace(3) %b, i32 %value monotonic
  store ptr addrspace(3) %lost, ptr %out
  ret void
}
