; One script defines its own abs, and the other calls the runtime's. Each gets the one that it would get alone.
; RUN: split-file %s %t && cd %t
; RUN: %metadata own.ll own=35 > a.ll && %metadata caller.ll caller=35 > b.ll
; DEFINE: %{link} = %opt -passes='kerf-fuse,cgscc(inline),function(instsimplify)' -S

; CHECK-DAG: ret i32 111
; CHECK-DAG: ret i32 1222
; RUN: %{link} a.ll -kerf-source=b.ll -kerf-source=library.ll | FileCheck %s
; RUN: %{link} a.ll -kerf-source=library.ll -kerf-source=b.ll | FileCheck %s
; RUN: %{link} b.ll -kerf-source=a.ll -kerf-source=library.ll | FileCheck %s
; RUN: %{link} b.ll -kerf-source=library.ll -kerf-source=a.ll | FileCheck %s
; RUN: %{link} library.ll -kerf-source=a.ll -kerf-source=b.ll | FileCheck %s

; A later run still tells the script's function from the library's.
; RUN: %opt -passes=kerf-fuse a.ll -kerf-source=library.ll | %{link} -kerf-source=b.ll | FileCheck %s
; RUN: echo > empty.ll
; RUN: %opt -passes=kerf-fuse a.ll -kerf-source=empty.ll | %{link} -kerf-source=b.ll | FileCheck %s --check-prefix=OPEN

; Without the library, the call is left to the loader.
; RUN: %{link} a.ll -kerf-source=b.ll | FileCheck %s --check-prefix=OPEN
; RUN: %{link} b.ll -kerf-source=a.ll | FileCheck %s --check-prefix=OPEN
; OPEN: declare i32 @_Z3absi(

;--- own.ll
define i32 @_Z3absi(i32 %v) {
  ret i32 11
}
define i32 @own(i32 %v) {
  %abs = call i32 @_Z3absi(i32 %v)
  %r = add i32 %abs, 100
  ret i32 %r
}

;--- caller.ll
declare i32 @_Z3absi(i32)
define i32 @caller(i32 %v) {
  %abs = call i32 @_Z3absi(i32 %v)
  %r = add i32 %abs, 1200
  ret i32 %r
}

;--- library.ll
define i32 @_Z3absi(i32 %v) {
  ret i32 22
}
