; On NVPTX all of a module's constants share one bank. Elsewhere each kernel is judged alone.
; RUN: not %opt -passes=kerf-layout -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes='print<kerf-layout>' -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes='kerf-layout<constant-bytes=80000>' -disable-output %s
; RUN: %opt -passes='kerf-layout<profile=spir;apply>,kerf-layout<profile=spir>' -disable-output %s
; CHECK: share one bank and together need 80000 bytes of constants, over the limit of 65536: 'a' (40000 bytes), 'b' (40000 bytes)

target triple = "nvptx64-nvidia-cuda"

@a = internal addrspace(4) constant [40000 x i8] zeroinitializer
@b = internal addrspace(4) constant [40000 x i8] zeroinitializer

define ptx_kernel void @one() {
  %x = load i8, ptr addrspace(4) @a
  ret void
}

define ptx_kernel void @two() {
  %x = load i8, ptr addrspace(4) @b
  ret void
}
