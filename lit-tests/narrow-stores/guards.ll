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

; The back end splits this store, and is left with the float's low byte.
; CHECK-LABEL: @packed(
; CHECK:       asm "add.u32
define void @packed(ptr %to, float %v, i32 %others) {
  %bits = bitcast float %v to i32
  %low = and i32 %bits, 255
  %high = shl i32 %others, 8
  %word = or i32 %low, %high
  store i32 %word, ptr %to, align 1
  ret void
}

; CHECK-LABEL: @whole_or_converted(
; CHECK-NOT:   asm
define void @whole_or_converted(ptr %to, <2 x float> %pair, float %v) {
  store <2 x float> %pair, ptr %to, align 4
  %value = fptoui float %v to i8
  store i8 %value, ptr %to
  ret void
}
