; DEFINE: %{refused} = not %opt -passes=kerf-nvptx -disable-output 2>&1 | FileCheck %s --check-prefix
; RUN: %metadata %s ignores_context=163 | %opt -passes=kerf-nvptx -S | FileCheck %s
; RUN: %metadata %s uses_context=163 | %{refused} CONTEXT
; RUN: %metadata %s old=3 | %{refused} OLD
; RUN: %metadata %s unsized=35 | %{refused} UNSIZED
; RUN: %metadata %s a.b=35 | %{refused} NAME
; RUN: %metadata %s reduce=total,4,add,1 | %{refused} PTX
; RUN: %metadata %s remainder=35 | not %opt -passes=kerf-entries -disable-output 2>&1 | FileCheck %s --check-prefix FMOD
; RUN: %metadata %s per_thread=34 | %{refused} LOCAL
; RUN: %metadata %s ignores_context=163 remainder=35 | %opt -passes='kerf-nvptx<entries=ignores_context>' -S > %t.ll
; RUN: not grep 'define.*@remainder' %t.ll
; RUN: not %opt -passes='kerf-nvptx<entries=remainder>' -disable-output %t.ll 2>&1 | FileCheck %s --check-prefix GONE

; FMOD:    by way of remainder, it needs an exact fmod
; LOCAL:   by way of per_thread -> own, it uses a thread-local variable
; GONE:    entries= lists 'remainder', which is not
; CHECK:   define {{.*}}ptx_kernel void @ignores_context(
; CONTEXT: 'uses_context' cannot run on a GPU: it uses RenderScript's context
; OLD:     'old' is in an early RenderScript form
; UNSIZED: 'unsized' cannot run on a GPU: the size of its elements is not known
; NAME:    'a.b' cannot run on a GPU: an entry point's name takes only
; PTX:     'total' cannot run on a GPU: warp shuffles need PTX 6.0 or later

target triple = "nvptx64-nvidia-cuda"

define i32 @ignores_context(i32 %v, ptr %context) {
  ret i32 %v
}

define i32 @uses_context(i32 %v, ptr %context) {
  %first = load i32, ptr %context
  ret i32 %first
}

define void @old(ptr %in, ptr %out) {
  ret void
}

define i32 @unsized(ptr %v) {
  ret i32 0
}

define i32 @a.b(i32 %v) {
  ret i32 %v
}

define void @add(ptr %sum, i32 %v) "target-features"="+ptx42" {
  %old = load i32, ptr %sum
  %new = add i32 %old, %v
  store i32 %new, ptr %sum
  ret void
}

define float @remainder(float %v) {
  %r = frem float %v, 3.0
  ret float %r
}

@own = thread_local global i32 0

define i32 @per_thread() {
  %v = load i32, ptr @own
  ret i32 %v
}
