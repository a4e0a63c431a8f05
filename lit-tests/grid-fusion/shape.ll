; RUN: split-file %s %t
; DEFINE: %{fuse} = %opt -kerf-plan-file=%t/plans -S
; RUN: %{fuse} -passes=kerf-fuse %t/kernels.ll | tee %t/once.ll | FileCheck %s

; A second run changes nothing, also when the extension points fire with the same flags.
; RUN: %{fuse} -passes=kerf-fuse,kerf-fuse %t/kernels.ll | diff %t/once.ll -
; RUN: %{fuse} -passes='kerf-fuse,default<O3>,default<O3>' %t/kernels.ll | grep -c '^define' | FileCheck %s --check-prefix=COUNT
; COUNT: {{^}}5{{$}}

; The stages stay.
; CHECK: define ptx_kernel void @scale(
; CHECK: define ptx_kernel void @bias(
; CHECK: define ptx_kernel void @first(

; The product was rounded when it was stored, so it must not become part of an fma.
; CHECK-LABEL: define ptx_kernel void @chain(ptr noalias %x, ptr noalias %y)
; CHECK-NOT:     {{alloca|store}}
; CHECK:         [[FACTOR:%.+]] = call float asm "{{.*}}", "=f,f"(float 3.000000e+00)
; CHECK:         [[IN:%.+]] = load float
; CHECK-NEXT:    [[PRODUCT:%.+]] = fmul contract float [[IN]], [[FACTOR]]
; CHECK:         [[STORED:%.+]] = call float asm "{{.*}}", "=f,f"(float [[PRODUCT]])
; CHECK-NEXT:    [[SUM:%.+]] = fadd contract float [[STORED]], 1.000000e+00
; CHECK-NOT:     {{load|barrier}}
; CHECK:         store float [[SUM]]
; CHECK-NEXT:    ret void

; LLVM would move accesses through a noalias pointer across the barrier.
; CHECK-LABEL: define ptx_kernel void @shares(ptr noalias %x, ptr %t, ptr %y)
; CHECK:         store float
; CHECK-NEXT:    call void @llvm.nvvm.barrier
; CHECK:         load float

;--- plans
chain = scale(x, t, 3); bias(t, y); temp t
shares = bias(x, t); first(t, y)

;--- kernels.ll
target triple = "nvptx64-nvidia-cuda"

define internal i32 @start() {
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %start = mul i32 %group, %size
  ret i32 %start
}

define internal ptr @own(ptr %buffer) {
  %start = call i32 @start()
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = add i32 %start, %lane
  %address = getelementptr inbounds float, ptr %buffer, i32 %i
  ret ptr %address
}

define ptx_kernel void @scale(ptr %in, ptr %out, float %factor) {
  %from = call ptr @own(ptr %in)
  %to = call ptr @own(ptr %out)
  %value = load float, ptr %from
  %product = fmul contract float %value, %factor
  store float %product, ptr %to
  ret void
}

define ptx_kernel void @bias(ptr %in, ptr %out) {
  %from = call ptr @own(ptr %in)
  %to = call ptr @own(ptr %out)
  %value = load float, ptr %from
  %sum = fadd contract float %value, 1.0
  store float %sum, ptr %to
  ret void
}

define ptx_kernel void @first(ptr %in, ptr %out) {
  %start = call i32 @start()
  %from = getelementptr inbounds float, ptr %in, i32 %start
  %to = call ptr @own(ptr %out)
  %value = load float, ptr %from
  store float %value, ptr %to
  ret void
}
