; Reductions that must keep one accumulator.
; DEFINE: %{remarks} = -pass-remarks=kerf -pass-remarks-missed=kerf -disable-output 2>&1 | FileCheck %s --check-prefix

; RUN: %metadata %s reduce=a,4,most,1 reduce=b,4,most,1 | %opt -passes=kerf-cpu %{remarks} AGREED
; AGREED: 'a' accumulates in 32 lanes

; RUN: %metadata %s reduce=a,4,most,1 reduce=b,4,most,1,lowest | %opt -passes=kerf-cpu %{remarks} SHARED
; SHARED: 'a' gets a plain loop: its accumulator serves reductions with different initializers or combiners

; RUN: %metadata %s reduce=a,4,most,1 | %opt -passes=kerf-expand %{remarks} ALONE
; ALONE: 'a' gets a plain loop: it has no combiner

; RUN: %metadata %s reduce=a,4,most,1 | sed 's/!"yes"/!"no"/' | %opt -passes=kerf-cpu %{remarks} SERIAL
; SERIAL: 'a' gets a plain loop: the script is not threadable

define void @most(ptr %data, i32 %v) {
  %old = load i32, ptr %data
  %new = call i32 @llvm.smax.i32(i32 %old, i32 %v)
  store i32 %new, ptr %data
  ret void
}

define void @lowest(ptr %data) {
  store i32 -2147483648, ptr %data
  ret void
}

!\23rs_is_threadable = !{!0}
!0 = !{!"yes"}
