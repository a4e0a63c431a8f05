; RUN: %opt -passes='kerf-stateful<atomics>' -pass-remarks-missed=kerf -S %s 2>%t | FileCheck %s
; RUN: FileCheck %s --check-prefix=WHY < %t
; RUN: %opt -passes=kerf-stateful -S %s | FileCheck %s --check-prefix=OFF
; RUN: %opt -passes='kerf-stateful<atomics=all>' -S %s | FileCheck %s --check-prefix=ALL

target triple = "spir64"

; CHECK:      atomicrmw volatile umax ptr addrspace(131072) null, i32 1 syncscope("workgroup") acquire
; CHECK-NEXT: atomicrmw fadd ptr addrspace(131072) null
; CHECK-NEXT: cmpxchg weak ptr addrspace(131072) null, i32 1, i32 2 acq_rel monotonic
; CHECK-NEXT: atomicrmw add ptr addrspace(1) %a, i64 1
; CHECK-NEXT: load atomic i32, ptr addrspace(131072) null acquire
; WHY:        atomic stays stateless: Intel's descriptors have no 64-bit integer atomics
; ALL:        atomicrmw add ptr addrspace(131072) null, i64 1
; OFF-COUNT-4: {{atomicrmw|cmpxchg}} {{.*}} ptr addrspace(1) %a
; OFF-NEXT:    load atomic i32, ptr addrspace(131072) null acquire
define spir_kernel void @k(ptr addrspace(1) align 8 %a) {
  %int = atomicrmw volatile umax ptr addrspace(1) %a, i32 1 syncscope("workgroup") acquire
  %float = atomicrmw fadd ptr addrspace(1) %a, float 1.0 monotonic
  %pair = cmpxchg weak ptr addrspace(1) %a, i32 1, i32 2 acq_rel monotonic
  %long = atomicrmw add ptr addrspace(1) %a, i64 1 monotonic
  %v = load atomic i32, ptr addrspace(1) %a acquire, align 4
  ret void
}
