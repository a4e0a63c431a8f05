; Each access that stays gets a remark, and a module with nothing to promote comes through unchanged.
; RUN: %opt -passes='kerf-stateful<stateless=listed+marks:2>' -pass-remarks-missed=kerf -S %s -o %t.ll 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=remark
; RUN: opt -S %s | diff - %t.ll

target triple = "spir64"

@table = addrspace(2) constant [2 x i32] [i32 1, i32 2]

; CHECK: remark: {{.*}} 'origins': load stays stateless: it is to a program-scope variable
; CHECK: remark: {{.*}} 'origins': store stays stateless: its address may come from memory, a call or an integer
; CHECK: remark: {{.*}} 'origins': store stays stateless: its address is not always in a global or constant argument
define spir_kernel void @origins(ptr addrspace(1) align 4 %a, ptr addrspace(3) %local, i1 %c, i64 %bits) {
  %v = load i32, ptr addrspace(2) @table
  %made = inttoptr i64 %bits to ptr addrspace(1)
  %p = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %made
  store i32 %v, ptr addrspace(1) %p
  %from.global = addrspacecast ptr addrspace(1) %a to ptr addrspace(4)
  %from.local = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %q = select i1 %c, ptr addrspace(4) %from.global, ptr addrspace(4) %from.local
  store i32 %v, ptr addrspace(4) %q
  store i32 %v, ptr addrspace(4) %from.local
  ret void
}

; CHECK: remark: {{.*}} 'offsets': store stays stateless: its offset from argument 0 ('a') may be negative
; CHECK: remark: {{.*}} 'offsets': store stays stateless: its offset from argument 0 ('a') never fits
; CHECK: remark: {{.*}} 'offsets': store stays stateless: argument 1 ('bytes') may not be 4-byte aligned
; CHECK: remark: {{.*}} 'offsets': atomic stays stateless: atomics are promoted only with the option 'atomics'
define spir_kernel void @offsets(ptr addrspace(1) align 4 %a, ptr addrspace(1) %bytes, i32 %i) {
  %p = getelementptr inbounds i32, ptr addrspace(1) %a, i32 %i
  store i32 1, ptr addrspace(1) %p
  %q = getelementptr i8, ptr addrspace(1) %a, i64 4294967296
  store i32 1, ptr addrspace(1) %q
  store i32 1, ptr addrspace(1) %bytes, align 4
  %old = atomicrmw add ptr addrspace(1) %a, i32 1 monotonic
  ret void
}

; CHECK: remark: {{.*}} 'marks': store stays stateless: argument 0 ('sync') is marked as stateless
; CHECK: remark: {{.*}} 'marks': store stays stateless: argument 1 ('listed') is marked as stateless
; CHECK: remark: {{.*}} 'marks': store stays stateless: argument 2 is marked as stateless
define spir_kernel void @marks(ptr addrspace(1) align 4 "kerf.stateless" %sync, ptr addrspace(1) align 4 %listed,
    ptr addrspace(1) align 4 %0) {
  store i32 1, ptr addrspace(1) %sync
  store i32 1, ptr addrspace(1) %listed
  store i32 1, ptr addrspace(1) %0
  ret void
}

; CHECK: remark: {{.*}} 'calls': call stays stateless: 'elsewhere' has no body here
; CHECK: remark: {{.*}} 'calls': call stays stateless: 'replaceable' is recursive, replaceable or too large to inline
; CHECK: remark: {{.*}} 'calls': call stays stateless: 'recursive' is recursive, replaceable or too large to inline
; CHECK: remark: {{.*}} 'calls': call stays stateless: it goes through a vector of pointers
define spir_kernel void @calls(ptr addrspace(1) align 4 %a, <2 x i64> %lanes) {
  call void @elsewhere(ptr addrspace(1) %a)
  call void @replaceable(ptr addrspace(1) %a)
  call void @recursive(ptr addrspace(1) %a)
  %many = getelementptr i32, ptr addrspace(1) %a, <2 x i64> %lanes
  call void @llvm.masked.scatter.v2i32.v2p1(<2 x i32> zeroinitializer, <2 x ptr addrspace(1)> %many, i32 4, <2 x i1> <i1 1, i1 1>)
  ret void
}

; CHECK: remark: {{.*}} 'assembly': call stays stateless: the code that it runs is not known
; CHECK: remark: {{.*}} 'assembly': store stays stateless: inline assembly in this kernel touches a pointer
define spir_kernel void @assembly(ptr addrspace(1) align 4 %a) {
  call void asm sideeffect "", "r"(ptr addrspace(1) %a)
  store i32 1, ptr addrspace(1) %a
  ret void
}

define weak void @replaceable(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
}

define internal void @recursive(ptr addrspace(1) %p) {
  call void @recursive(ptr addrspace(1) %p)
  ret void
}

declare void @elsewhere(ptr addrspace(1))
declare void @llvm.masked.scatter.v2i32.v2p1(<2 x i32>, <2 x ptr addrspace(1)>, i32, <2 x i1>)
