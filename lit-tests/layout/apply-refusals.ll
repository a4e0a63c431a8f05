; Two kernels share an array through a helper. Each case adds one way to reach it that a copy would miss.
; RUN: %opt -passes='kerf-layout<apply>' -S %s | FileCheck %s
; DEFINE: %{fails} = not %opt -passes='kerf-layout<apply;json=%t.json>' -S 2>&1 | FileCheck %s --check-prefix
; RUN: rm -f %t.json

; As it stands, neither the call through a pointer nor that into another module can lead to @shared. Both may lead to
; @sole, which is safe, since it has one address.
; CHECK-LABEL: define void @callback(
; CHECK-NEXT:    ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @one.local, i64 4)
; CHECK-LABEL: define internal void @helper.one(
; CHECK-NEXT:    ptr addrspace(3) @one.local

; RUN: sed '/^@slot/s/@callback/@helper/' %s | %{fails}=POINTER
; POINTER: cannot give kernel 'one' its own 'shared': it calls through a pointer, which may lead to that array; make the call direct

; RUN: sed '/^@sole/s/internal/linkonce_odr/' %s | %{fails}=INLINE
; INLINE: its own 'sole': {{.*}}; make the call direct, or internalize the array if no other kernel uses it

; RUN: sed '/^define/s/internal //; /call void @elsewhere/d' %s | %{fails}=FOREIGN
; FOREIGN: it calls through a pointer, which another module may aim at that array; link and internalize first

; RUN: sed '/^define/s/internal //; /call void .callee/d' %s | %{fails}=EXTERNAL
; RUN: sed '/^@shared/s/internal //; /call void .callee/d' %s | %{fails}=EXTERNAL
; EXTERNAL: cannot give kernel 'one' its own 'shared': it calls 'elsewhere', which may reach that array from another module; link and internalize first

; RUN: sed '/^define/s/internal/weak/; /call void @elsewhere/d; /call void .callee/d' %s | %{fails}=WEAK
; WEAK: it calls 'helper', which may reach that array from another module

; RUN: sed '/^@address/s/null/@shared/' %s | %{fails}=HELD
; HELD: cannot give kernel 'two' its own 'shared': its address is the value of 'address'; compute the address in code instead

; RUN: sed '/^@sole/s/=.*/= external addrspace(3) global i32/' %s | %{fails}=DECLARED
; DECLARED: cannot move 'sole' into 'one.local': another module defines it; link that module first

; RUN: sed '/^@sole/s/$/, !absolute_symbol !{i64 0, i64 1}/' %s | %{fails}=FIXED
; FIXED: cannot move 'sole' into 'one.local': it has a fixed address already

; RUN: sed '/^  store.*@shared/s/$/\nindirectbr ptr poison, [label %end]\nend:/' %s | %{fails}=JUMP
; JUMP: its own 'shared': 'helper' cannot be copied; replace its computed goto with a switch

; RUN: not test -e %t.json

target triple = "spir64"

@shared = internal addrspace(3) global i32 undef
@sole = internal addrspace(3) global i32 undef
@slot = internal addrspace(1) global ptr @callback
@address = internal addrspace(1) global ptr addrspace(3) null

declare void @elsewhere()

define void @callback() {
  store i32 1, ptr addrspace(3) @sole
  ret void
}

define internal void @helper() {
  store i32 1, ptr addrspace(3) @shared
  ret void
}

define spir_kernel void @one() {
  call void @helper()
  %callee = load ptr, ptr addrspace(1) @slot
  call void %callee()
  call void @elsewhere()
  ret void
}

define spir_kernel void @two() {
  call void @helper()
  %p = load ptr addrspace(3), ptr addrspace(1) @address
  ret void
}
