; RUN: %opt -passes='kerf-stateful<mode=bindless;buffer-offset;atomics>' -S %s | FileCheck %s
; The access functions' attributes must keep the optimiser from reordering or merging what it may not.
; RUN: %opt -passes='kerf-stateful<mode=bindless;buffer-offset>,default<O2>' -S %s | FileCheck %s --check-prefix=O2

; CHECK: target datalayout = "e-p2490368:32:32:32"
target datalayout = "e"
target triple = "spir64"

; CHECK-LABEL: @copy(
; CHECK-SAME:    i32 "kerf.hidden"="buffer-offset" %in.offset, i32 "kerf.hidden"="buffer-offset" %out.offset,
; CHECK-SAME:    i32 "kerf.hidden"="buffer-handle" %in.handle, i32 "kerf.hidden"="buffer-handle" %out.handle)
; CHECK-NEXT:    [[IN:%.*]] = inttoptr i32 %in.handle to ptr addrspace(2490368)
; CHECK-NEXT:    %v = call <4 x float> @kerf.buffer.load.v4f32(ptr addrspace(2490368) [[IN]], i32 %in.offset, i32 16, i1 false)
; CHECK-NEXT:    [[OUT:%.*]] = inttoptr i32 %out.handle to ptr addrspace(2490368)
; CHECK-NEXT:    call void @kerf.buffer.store.v4f32(ptr addrspace(2490368) [[OUT]], i32 %out.offset, <4 x float> %v, i32 4, i1 false)
define spir_kernel void @copy(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %v = load <4 x float>, ptr addrspace(1) %in, align 16
  store <4 x float> %v, ptr addrspace(1) %out, align 4
  ret void
}

; CHECK-LABEL: @either(
; CHECK:         %p.tag = select i1 %c, i32 %a.handle, i32 %b.handle
; CHECK:         %p.offset = select i1 %c, i32 %a.offset, i32 %b.offset
; CHECK:         [[P:%.*]] = call ptr addrspace(2490368) @kerf.buffer.address({{.*}}, i32 %p.offset)
; CHECK-NEXT:    atomicrmw add ptr addrspace(2490368) [[P]], i32 1 syncscope("device") acq_rel
define spir_kernel void @either(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) {
  %p = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("device") acq_rel
  ret void
}

; O2-LABEL:   @may_alias(
; O2:           @kerf.buffer.load.i32
; O2:           @kerf.buffer.store.i32
; O2:           @kerf.buffer.load.i32
; O2-COUNT-2:   @kerf.buffer.load.volatile.i32({{.*}}, i1 true)
define spir_kernel void @may_alias(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %first = load i32, ptr addrspace(1) %a
  store i32 1, ptr addrspace(1) %b
  %second = load i32, ptr addrspace(1) %a
  %unused = load volatile i32, ptr addrspace(1) %a
  %again = load volatile i32, ptr addrspace(1) %a
  %sum = add i32 %first, %second
  store i32 %sum, ptr addrspace(1) %a
  ret void
}
