; RUN: %opt -passes='kerf-layout<apply>' -S < %s > %t.ll
; RUN: FileCheck %s --implicit-check-not='addrspace(3) global' --implicit-check-not=define < %t.ll
; RUN: %opt -passes='kerf-layout<apply>' -S < %t.ll | diff - %t.ll

target triple = "spir64"

; Another module may name @exported, or call @visible, so these stay, as does the array that the host sizes.
; CHECK: @exported = addrspace(3) global i16 undef
; CHECK: @dynamic = external addrspace(3) global [0 x i64]
; CHECK: @one.local = internal addrspace(3) global <{ [4 x float], [3 x i8] }> undef, align 16, !kerf.block
; CHECK: @two.local = internal addrspace(3) global <{ i16, [3 x i8] }> undef, align 2, !kerf.block
; CHECK: @caller.local = internal addrspace(3) global <{ [4 x float], i64, [3 x i8] }> undef, align 16, !kerf.block
@shared = internal addrspace(3) global [3 x i8] undef
@own = internal addrspace(3) global [4 x float] undef, align 16
@exported = addrspace(3) global i16 undef
@dynamic = external addrspace(3) global [0 x i64]
@solo = internal addrspace(3) global i64 poison, align 16

define internal void @leaf() {
  store i8 1, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) addrspacecast (ptr addrspace(3) @shared to ptr addrspace(4)), i64 1)
  call void @middle()
  ret void
}

define internal void @middle() {
  call void @leaf()
  call void @sized_at_launch()
  ret void
}

; A helper that leads to no shared array is not copied.
; CHECK: define internal void @sized_at_launch()
define internal void @sized_at_launch() {
  store i64 1, ptr addrspace(3) @dynamic
  ret void
}

; CHECK:      define void @visible()
; CHECK-NEXT:   store i16 2, ptr addrspace(3) @exported
define void @visible() {
  store i16 2, ptr addrspace(3) @exported
  ret void
}

; CHECK:      define spir_kernel void @one()
; CHECK-NEXT:   store float 1.0{{.*}}, ptr addrspace(3) @one.local
; CHECK-NEXT:   call void @middle.one()
define spir_kernel void @one() {
  store float 1.0, ptr addrspace(3) @own
  call void @middle()
  ret void
}

; CHECK:      define spir_kernel void @two()
; CHECK-NEXT:   call void @leaf.two()
; CHECK-NEXT:   call void @visible.two()
define spir_kernel void @two() {
  call void @leaf()
  call void @visible()
  ret void
}

; A kernel that another calls uses the caller's arena.
; CHECK:      define spir_kernel void @caller()
; CHECK-NEXT:   store i64 1, ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @caller.local, i64 16)
; CHECK-NEXT:   call spir_func void @one.caller()
define spir_kernel void @caller() {
  store i64 1, ptr addrspace(3) @solo
  call spir_func void @one()
  ret void
}

; CHECK:      define internal void @middle.one()
; CHECK-NEXT:   call void @leaf.one()
; CHECK-NEXT:   call void @sized_at_launch()
; CHECK:      define internal void @leaf.one()
; CHECK-NEXT:   @one.local, i64 16)
; CHECK-NEXT:   call void @middle.one()
; CHECK:      define internal void @leaf.two()
; CHECK-NEXT:   @two.local, i64 2)
; CHECK:      define internal void @visible.two()
; CHECK-NEXT:   store i16 2, ptr addrspace(3) @two.local
; CHECK:      define internal void @middle.two()
; CHECK:      define internal spir_func void @one.caller()
; CHECK-NEXT:   ptr addrspace(3) @caller.local
; CHECK:      define internal void @middle.caller()
; CHECK:      define internal void @leaf.caller()
; CHECK-NEXT:   @caller.local, i64 24)
