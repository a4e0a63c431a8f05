; RUN: %metadata %s scale=35 ramp=51 blend=171 index=106 sink=33 narrow=35 reduce=sum,4,add,1 > %t.ll

define float @scale(float %v) {
  %r = fmul float %v, 2.0
  ret float %r
}
define float @ramp(float %v, i32 %y) {
  %f = uitofp i32 %y to float
  %r = fadd float %v, %f
  ret float %r
}
declare float @blend(float, i32, ptr, i32) nounwind memory(none)
declare float @index(i32, i32) nounwind memory(none)
declare void @sink(float)
declare fastcc signext i8 @narrow(float noundef) nounwind memory(none)
define internal void @add(ptr %sum, float %v) {
  %old = load float, ptr %sum
  %new = fadd float %old, %v
  store float %new, ptr %sum
  ret void
}

; RUN: %opt -passes='kerf-fuse<name=both;kernels=scale+ramp>' -S %t.ll | tee %t.once | FileCheck %s
; RUN: %opt -passes=kerf-fuse -kerf-merge=both:0,1.0,2. -S %t.ll | diff %t.once -
; CHECK:      define float @scale(
; CHECK:      define float @both(float %DataIn, i32 %y)
; CHECK-NEXT: entry:
; CHECK-NEXT:   %0 = call float @scale(float %DataIn)
; CHECK-NEXT:   %1 = call float @ramp(float %0, i32 %y)
; CHECK-NEXT:   ret float %1
; CHECK:      !\23rs_export_foreach_name = !{{{.*}}, [[NAME:![0-9]+]]}
; CHECK:      !\23rs_export_foreach = !{{{.*}}, [[SIGNATURE:![0-9]+]]}
; CHECK-DAG:  [[NAME]] = !{!"both"}
; CHECK-DAG:  [[SIGNATURE]] = !{!"51"}

; A plan that has run changes nothing, even when the extension points fire with the same flag.
; RUN: %opt -passes='kerf-fuse,kerf-fuse<name=both;kernels=scale+ramp>' -kerf-merge=both:0,1.0,2 -S %t.ll | diff %t.once -
; RUN: %opt -passes='kerf-cpu,kerf-internalize,default<O3>,default<O3>' -kerf-merge=both:0,1.0,2 -disable-output %t.ll

; RUN: %opt -passes='kerf-fuse<name=f;kernels=blend+ramp>,kerf-embed-info' -S %t.ll | FileCheck --check-prefix=INPUTS %s
; INPUTS:      187 - f\0A
; INPUTS:      define float @f(float %DataIn, i32 %DataIn1, ptr %context, i32 %x, i32 %y)
; INPUTS:        call float @blend(float %DataIn, i32 %DataIn1, ptr %context, i32 %x)

; In comes from the first stage alone, and Out from the last.
; RUN: %opt -passes='kerf-fuse<name=f;kernels=index+scale+sink>,kerf-embed-info' -S %t.ll | FileCheck --check-prefix=ENDS %s
; ENDS:      104 - f\0A
; ENDS:      define void @f(i32 %x, i32 %z)
; ENDS:        call void @sink(float %1)
; ENDS-NEXT:   ret void

; RUN: %opt -passes='kerf-fuse<name=f;kernels=narrow>' -S %t.ll | FileCheck --check-prefix=ABI %s
; ABI: define fastcc signext i8 @f(float noundef %DataIn)
; ABI:   call fastcc signext i8 @narrow(float noundef %DataIn)

; The combiner is the last stage's: the fused accumulator would scale a partial result again.
; RUN: %opt -passes='kerf-fuse<name=f;kernels=scale+sum>,kerf-cpu' -S %t.ll | FileCheck --check-prefix=REDUCE %s
; REDUCE:      1 - 4 - f - . - f - add.combiner - . - .\0A
; REDUCE:      define void @f(ptr %accum, float %DataIn)
; REDUCE:        call void @add(ptr %accum, float %0)
; REDUCE-NOT:  @f.combiner
; REDUCE:      define void @f.expand(
