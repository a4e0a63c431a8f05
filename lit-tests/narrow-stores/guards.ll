; RUN: %opt -passes=kerf-narrow-stores -S < %s > %t.ll && FileCheck %s < %t.ll
; RUN: %opt -passes=kerf-narrow-stores -S < %t.ll | diff %t.ll -
; RUN: llc -mcpu=sm_80 < %t.ll | FileCheck --check-prefix=PTX %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @low_byte(
; CHECK:       asm "add.u32 $0, $1, 0;", "=r,r"
; PTX:         add.u32 [[BITS:%r[0-9]+]], %r{{[0-9]+}}, 0;
; PTX:         st.{{.}}8 {{.*}}, [[BITS]];
define void @low_byte(ptr %to, float %v) {
  %sum = fadd float %v, %v
  %bits = bitcast float %sum to i32
  %low = trunc i32 %bits to i8
  store i8 %low, ptr %to
  ret void
}

; CHECK-LABEL:   @misaligned(
; CHECK-COUNT-2: asm "add.u64 $0, $1, 0;", "=l,l"
define void @misaligned(ptr %to, <2 x double> %v) {
  store <2 x double> %v, ptr %to, align 4
  ret void
}

; CHECK-LABEL: @whole_or_computed(
; CHECK-NOT:   asm
define void @whole_or_computed(ptr %to, <2 x float> %pair, float %v) {
  store <2 x float> %pair, ptr %to, align 4
  %bits = bitcast float %v to i32
  %high = lshr i32 %bits, 24
  store i32 %high, ptr %to
  ret void
}
