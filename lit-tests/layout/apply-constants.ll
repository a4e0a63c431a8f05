; RUN: %opt -passes='kerf-layout<apply>' -S < %s > %t.ll
; RUN: FileCheck %s --check-prefixes=CHECK,ALIAS < %t.ll
; RUN: %opt -passes='kerf-layout<apply>' -S < %t.ll | diff - %t.ll
; RUN: llc -mcpu=gfx900 %t.ll -o - | FileCheck --check-prefix=SYMBOLS %s
; RUN: %opt -mtriple=nvptx64-nvidia-cuda -passes='kerf-layout<apply>' -S %s | FileCheck %s --check-prefixes=CHECK,PTX

target triple = "amdgcn-amd-amdhsa"

@small = internal addrspace(4) constant [3 x i8] c"abc"
@wide = private addrspace(4) constant i64 7, align 8
@common = internal addrspace(4) constant i32 5

; NVPTX has no aliases of variables, so there a constant with a name that matters stays where it is.
; PTX: @exported = protected addrspace(4) constant i16 9
; PTX: @listed = internal addrspace(4) constant i8 4
@exported = protected addrspace(4) constant i16 9
@listed = internal addrspace(4) constant i8 4

; Somebody else has a say in these.
; CHECK: @host = addrspace(4) externally_initialized constant i32 0
; CHECK: @weak = weak addrspace(4) constant i32 0
; CHECK: @grouped = addrspace(4) constant i32 0, comdat
; CHECK: @foreign = external addrspace(4) constant i32
; CHECK: @placed = internal addrspace(4) constant i32 0, section "mine"
; CHECK: @format = private addrspace(4) constant
; CHECK: @llvm.used = {{.*}}@listed
@host = addrspace(4) externally_initialized constant i32 0
@weak = weak addrspace(4) constant i32 0
$grouped = comdat any
@grouped = addrspace(4) constant i32 0, comdat
@foreign = external addrspace(4) constant i32
@placed = internal addrspace(4) constant i32 0, section "mine"
@format = private addrspace(4) constant [3 x i8] c"hi\00"
@llvm.used = appending global [1 x ptr] [ptr addrspacecast (ptr addrspace(4) @listed to ptr)]

; Constants share a buffer when the same kernels reach them.
; ALIAS: @kerf.cb1 = private addrspace(4) constant <{ i64, i16, [3 x i8], i8 }> <{ i64 7, i16 9, [3 x i8] c"abc", i8 4 }>, align 8
; PTX:   @kerf.cb1 = private addrspace(4) constant <{ i64, [3 x i8] }>
; CHECK: @kerf.cb2 = private addrspace(4) constant <{ i32 }> <{ i32 5 }>, align 4
; ALIAS: @exported = protected alias i16, {{.*}}@kerf.cb1, i64 8)
; ALIAS: @listed = internal alias i8, {{.*}}@kerf.cb1, i64 13)
; SYMBOLS: .globl exported
; SYMBOLS: exported{{.*}}kerf.cb1+8
; SYMBOLS: .size exported, 2

declare i32 @printf(ptr addrspace(4), ...)

; CHECK-LABEL: @one(
; ALIAS-NEXT: load volatile i8, {{.*}}@kerf.cb1, i64 10)
; PTX-NEXT:   load volatile i8, {{.*}}@kerf.cb1, i64 8)
; CHECK-NEXT: load volatile i64, ptr addrspace(4) @kerf.cb1
; CHECK-NEXT: load volatile i32, ptr addrspace(4) @kerf.cb2
define amdgpu_kernel void @one() {
  load volatile i8, ptr addrspace(4) @small
  load volatile i64, ptr addrspace(4) @wide
  load volatile i32, ptr addrspace(4) @common
  load volatile i16, ptr addrspace(4) @exported
  load volatile i8, ptr addrspace(4) @listed
  load volatile i32, ptr addrspace(4) @host
  load volatile i32, ptr addrspace(4) @weak
  load volatile i32, ptr addrspace(4) @grouped
  load volatile i32, ptr addrspace(4) @foreign
  load volatile i32, ptr addrspace(4) @placed
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) @format)
  ret void
}

define amdgpu_kernel void @two() {
  load volatile i32, ptr addrspace(4) @common
  ret void
}
