; The table must keep the addresses of the blocks that run.
; RUN: %opt -passes='kerf-stateful<buffer-offset>' -pass-remarks-missed=kerf -S %s 2>%t | FileCheck %s
; RUN: FileCheck --check-prefix=WHY %s < %t
target triple = "spir64"

; CHECK: @table = {{.*}}blockaddress(@jump, %target)
@table = addrspace(1) global ptr blockaddress(@jump, %target)

; WHY: 'jump' stays stateless: it has a computed goto
; CHECK: store i32 1, ptr addrspace(1) %out
define spir_kernel void @jump(ptr addrspace(1) align 4 %out) {
  %next = load ptr, ptr addrspace(1) @table
  indirectbr ptr %next, [label %target]
target:
  store i32 1, ptr addrspace(1) %out
  ret void
}
