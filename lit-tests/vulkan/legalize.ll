; lit-tests/run/vulkan/operations.test checks the values; this checks the forms that lavapipe would let pass.
; RUN: %opt -passes=kerf-vulkan-legalize -S %s | FileCheck %s

target triple = "spir64"

declare void @use(...)

; CHECK-LABEL: @remainder(
; CHECK-NEXT:    [[Q:%.*]] = sdiv i32 %x, %y
; CHECK-NEXT:    [[P:%.*]] = mul i32 [[Q]], %y
; CHECK-NEXT:    sub i32 %x, [[P]]
define spir_kernel void @remainder(i32 %x, i32 %y) {
  %r = srem i32 %x, %y
  call void (...) @use(i32 %r)
  ret void
}

; CHECK-LABEL: @quotient(
; CHECK:         [[SCALE:%.*]] = select i1 {{.*}}, float 2.500000e-01, float 1.000000e+00
; CHECK-NEXT:    [[X:%.*]] = fmul float %x, [[SCALE]]
; CHECK-NEXT:    [[Y:%.*]] = fmul float %y, [[SCALE]]
; CHECK-NEXT:    fdiv float [[X]], [[Y]]
; CHECK-NEXT:    fdiv float %x, 3.0
define spir_kernel void @quotient(float %x, float %y) {
  %any = fdiv float %x, %y
  %small = fdiv float %x, 3.0
  call void (...) @use(float %any, float %small)
  ret void
}

; Vulkan's half division is too rough, and undefined for divisors above 2^14. So is its square root.
; CHECK-LABEL: @halves(
; CHECK-NOT:     {{fdiv half|Sqrt.f16}}
; CHECK:         [[Q:%.*]] = fdiv float
; CHECK-NEXT:    fptrunc float [[Q]] to half
; CHECK:         call float @kerf.vulkan.Sqrt.f32
; CHECK-NOT:     {{fdiv half|Sqrt.f16}}
define spir_kernel void @halves(half %x, half %y) {
  %quotient = fdiv half %x, %y
  %root = call half @llvm.sqrt.f16(half %x)
  call void (...) @use(half %quotient, half %root)
  ret void
}

; An extended instruction may ignore NaN, infinity and the sign of zero, so none may decide such a result.
; CHECK-LABEL: @specials(
; CHECK-NOT:     {{FAbs|NMin|NMax}}
; CHECK:         [[FINITE:%.*]] = icmp ult i32 {{.*}}, 2139095040
; CHECK:         @kerf.vulkan.Floor
; CHECK:         [[WHOLE:%.*]] = select i1 [[FINITE]], float {{.*}}, float %x
; CHECK:         [[SQRT:%.*]] = call float @kerf.vulkan.Sqrt
; CHECK-NEXT:    [[ROOT:%.*]] = select i1 {{.*}}, float [[SQRT]], float
; CHECK-NEXT:    @use({{.*}}, float [[WHOLE]], float [[ROOT]])
define spir_kernel void @specials(float %x, float %y) {
  %size = call float @llvm.fabs.f32(float %x)
  %is_infinite = fcmp oeq float %size, 0x7FF0000000000000
  %least = call float @llvm.minnum.f32(float %x, float %y)
  %most = call float @llvm.maxnum.f32(float %x, float 1.0)
  %whole = call float @llvm.floor.f32(float %x)
  %root = call float @llvm.sqrt.f32(float %y)
  call void (...) @use(i1 %is_infinite, float %least, float %most, float %whole, float %root)
  ret void
}

; CHECK-LABEL: @rearranged(
; CHECK-NEXT:    fadd contract float
; CHECK-NEXT:    call float @kerf.vulkan.FMul.
; CHECK-NEXT:    call float @kerf.vulkan.Fma.
; CHECK-NEXT:    call float @kerf.vulkan.ExactFma.
define spir_kernel void @rearranged(float %x, float %y) {
  %strict = fadd contract float %x, %y
  %loose = fmul fast float %x, %y
  %either = call float @llvm.fmuladd.f32(float %x, float %y, float %y)
  %fused = call float @llvm.fma.f32(float %x, float %y, float %y)
  call void (...) @use(float %strict, float %loose, float %either, float %fused)
  ret void
}

; CHECK-LABEL: @composites(
; CHECK-NOT:     {{<8 x|i8 |reduce|[{] i32}}
; CHECK:         ret void
define spir_kernel void @composites(i32 %x, i32 %y, i1 %c) {
entry:
  %one = insertelement <8 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8>, i32 %x, i32 %y
  %first = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x, i32 %y)
  br label %loop
loop:
  %lanes = phi <8 x i32> [ %one, %entry ], [ %next, %loop ]
  %pair = phi { i32, i1 } [ %first, %entry ], [ %again, %loop ]
  %next = mul <8 x i32> %lanes, %one
  %sum = call i32 @llvm.vector.reduce.add(<8 x i32> %next)
  %value = extractvalue { i32, i1 } %pair, 0
  %again = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %value, i32 %sum)
  %stop = extractvalue { i32, i1 } %pair, 1
  br i1 %stop, label %done, label %loop
done:
  call void (...) @use(i32 %value)
  ret void
}
