; Away from AMDGPU there is no scalar unit to think of. CUDA's generic pointers qualify, and alignment does not matter.
; RUN: %opt -passes='kerf-stateful<mode=offset32>' -pass-remarks-missed=kerf -S %s 2>%t | FileCheck %s
; RUN: FileCheck %s --check-prefix=WHY < %t

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @k(ptr %a, i32 %i)
; CHECK-NEXT:    [[BYTES:%.*]] = mul i32 %i, 4
; CHECK-NEXT:    [[WIDE:%.*]] = zext i32 [[BYTES]] to i64
; CHECK-NEXT:    [[P:%.*]] = getelementptr i8, ptr %a, i64 [[WIDE]]
; CHECK-NEXT:    store i32 1, ptr [[P]]
; WHY:         'k': store stays stateless: its offset is a constant
define ptx_kernel void @k(ptr %a, i32 %i) {
  %index = zext i32 %i to i64
  %p = getelementptr i32, ptr %a, i64 %index
  store i32 1, ptr %p
  store volatile i32 2, ptr %a
  ret void
}

; WHY: 'spaces': load stays stateless: its buffers are in different address spaces
define ptx_kernel void @spaces(ptr %a, ptr addrspace(1) %b, i1 %c) {
  %generic = addrspacecast ptr addrspace(1) %b to ptr
  %p = select i1 %c, ptr %a, ptr %generic
  %v = load volatile i32, ptr %p
  ret void
}
