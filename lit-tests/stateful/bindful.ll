; RUN: %opt -passes='kerf-stateful<mode=bindful>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; A second run changes nothing, whatever its mode.
; RUN: %opt -passes='kerf-stateful<mode=bindful>' -S < %t.ll | tail -n +2 > %t.again
; RUN: tail -n +2 %t.ll | diff - %t.again
; RUN: %opt -passes='kerf-stateful<mode=bindless>' -S < %t.ll | tail -n +2 | diff - %t.again

; A space that is already listed keeps its entry.
; CHECK: target datalayout = "e-p131073:32:32-p131072:32:32:32-p131074:32:32:32"
target datalayout = "e-p131073:32:32"
target triple = "spir64"

; CHECK-LABEL: @bare_argument(
; CHECK-NEXT:    store i32 7, ptr addrspace(131072) null, align 4
; CHECK-NEXT:    ret void
define spir_kernel void @bare_argument(ptr addrspace(1) align 4 %out) {
  store i32 7, ptr addrspace(1) %out
  ret void
}

; The writable image has slot 0. The read-only image, the scalar and the unused buffer have none.
; CHECK-LABEL: @slots(
; CHECK-NEXT:    %v = load i32, ptr addrspace(131074) inttoptr (i32 8 to ptr addrspace(131074)), align 4, !invariant.load
; CHECK-NEXT:    store volatile i32 %v, ptr addrspace(131073) null, align 2
define spir_kernel void @slots(ptr addrspace(1) align 4 %unused, ptr addrspace(1) align 4 %out, i32 %n,
    target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %read, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 1) %written,
    ptr addrspace(2) align 4 %table) {
  %p = getelementptr i32, ptr addrspace(2) %table, i64 2
  %v = load i32, ptr addrspace(2) %p
  store volatile i32 %v, ptr addrspace(1) %out, align 2
  ret void
}

; CHECK-LABEL: @fields(
; CHECK:         [[I:%.*]] = trunc i64 %index to i32
; CHECK-NEXT:    [[ROW:%.*]] = mul i32 [[I]], 24
; CHECK-NEXT:    %p.offset = add i32 [[ROW]], 14
; CHECK-NEXT:    [[P:%.*]] = inttoptr i32 %p.offset to ptr addrspace(131072)
; CHECK-NEXT:    store atomic i16 1, ptr addrspace(131072) [[P]] syncscope("device") release, align 2
define spir_kernel void @fields(ptr addrspace(1) align 8 %out, i32 %i) {
  %index = zext i32 %i to i64
  %p = getelementptr { double, [8 x i16] }, ptr addrspace(1) %out, i64 %index, i32 1, i64 3
  store atomic i16 1, ptr addrspace(1) %p syncscope("device") release, align 2
  ret void
}

; The two kinds of access meet in %both, so it is no longer the only way to its memory.
; CHECK-LABEL: @mixed(ptr addrspace(1) align 4 %both, ptr addrspace(1) noalias align 4 %only, i64 %i) !kerf.sections
define spir_kernel void @mixed(ptr addrspace(1) noalias align 4 %both, ptr addrspace(1) noalias align 4 %only, i64 %i)
    memory(argmem: write) {
  %p = getelementptr i32, ptr addrspace(1) %both, i64 %i
  store i32 1, ptr addrspace(1) %p
  store i32 2, ptr addrspace(1) %both
  store i32 3, ptr addrspace(1) %only
  ret void
}

; CHECK-LABEL: @block_accesses(
; CHECK-NEXT:    %v = call spir_func i32 @_Z26intel_sub_group_block_readPU8AS131072Kj(ptr addrspace(131072) null)
; CHECK-NEXT:    call spir_func void @_Z27intel_sub_group_block_writePU8AS131073jj(ptr addrspace(131073) null, i32 %v)
define spir_kernel void @block_accesses(ptr addrspace(1) align 4 %in, ptr addrspace(1) align 4 %out) {
  %v = call spir_func i32 @_Z26intel_sub_group_block_readPU3AS1Kj(ptr addrspace(1) %in)
  call spir_func void @_Z27intel_sub_group_block_writePU3AS1jj(ptr addrspace(1) %out, i32 %v)
  ret void
}

; Only kernels have descriptors. A function that calls one keeps the old code.
; CHECK-LABEL: @no_kernel(
; CHECK-NEXT:    call void @bare_argument.stateless(ptr addrspace(1) %p)
; CHECK-NEXT:    store i32 1, ptr addrspace(1) %p
; CHECK:       define internal void @bare_argument.stateless(
; CHECK-NEXT:    store i32 7, ptr addrspace(1) %out
define spir_func void @no_kernel(ptr addrspace(1) align 4 %p) {
  call spir_func void @bare_argument(ptr addrspace(1) %p)
  store i32 1, ptr addrspace(1) %p
  ret void
}

declare spir_func i32 @_Z26intel_sub_group_block_readPU3AS1Kj(ptr addrspace(1))
declare spir_func void @_Z27intel_sub_group_block_writePU3AS1jj(ptr addrspace(1), i32)
