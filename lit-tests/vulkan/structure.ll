; RUN: %opt -passes=kerf-vulkan-structure -pass-remarks-missed=kerf -S %s 2>%t | FileCheck %s
; RUN: FileCheck --check-prefix=WHY --implicit-check-not=remark %s < %t

target triple = "spir64"

declare i1 @choice()

; A loop that tests in its middle, inside an if-else that shares its end with another.
; CHECK-LABEL: @structured(
; CHECK-NOT:     Flow
; CHECK-NOT:     phi
; CHECK:         ret void
define spir_kernel void @structured(i1 %a, i1 %b) {
entry:
  br i1 %a, label %inner, label %done
inner:
  br i1 %b, label %loop, label %else
loop:
  %more = call i1 @choice()
  br i1 %more, label %rest, label %done
rest:
  br label %loop
else:
  br label %done
done:
  ret void
}

; WHY: remark: {{.*}} 'two_exits' needed structuring, which took it from 5 blocks to
; CHECK-LABEL: @two_exits(
; CHECK:       Flow
define spir_kernel void @two_exits() {
entry:
  br label %loop
loop:
  %stop = call i1 @choice()
  br i1 %stop, label %found, label %rest
rest:
  %more = call i1 @choice()
  br i1 %more, label %loop, label %done
found:
  br label %done
done:
  ret void
}

; WHY: remark: {{.*}} 'two_entries' needed structuring
; CHECK-LABEL: @two_entries(
; CHECK:       irr.guard
define spir_kernel void @two_entries(i1 %a) {
entry:
  br i1 %a, label %left, label %right
left:
  br label %right
right:
  %more = call i1 @choice()
  br i1 %more, label %left, label %done
done:
  ret void
}

; CHECK-LABEL: @endless(
; CHECK:         br i1 true, label %endless, label %never
define spir_kernel void @endless() {
entry:
  br label %loop
loop:
  br label %loop
}
