; Graphs over a script's kernels, asked for by the option `graph`.
; RUN: %metadata %s blur=35 scale=35 mix=35 > %t.ll

; With no window and one output, the result is an ordinary kernel.
; RUN: %opt -passes='kerf-fuse<name=g;graph=a+b+s=scale:a+out=mix:s:b+out>,sroa,dce' -S %t.ll | FileCheck --check-prefix=JOIN %s
; JOIN:      define float @g(float [[A:%.*]], float [[B:%.*]])
; JOIN:        [[S:%.*]] = call float @scale(float [[A]])
; JOIN-NEXT:   [[OUT:%.*]] = call float @mix(float [[S]], float [[B]])
; JOIN-NEXT:   ret float [[OUT]]

; A window makes it staged: the module records it, and kerf-expand or kerf-entries writes its code.
; DEFINE: %{fuse} = kerf-fuse<name=g;graph=in+s=scale:in+soft=blur:s@3x3@mirror+out=mix:in:soft+out+soft>
; RUN: %opt -passes='%{fuse}' -S < %t.ll > %t.fused.ll && FileCheck --check-prefix=RECORD %s < %t.fused.ll
; RUN: %opt -passes='%{fuse}' -S < %t.fused.ll | diff %t.fused.ll -
; RECORD: graph g{{.*}}soft=blur:s@3x3@mirror

; RUN: %opt -mtriple=x86_64-linux-gnu -passes=kerf-expand -pass-remarks=kerf -S %t.fused.ll 2>%t.remarks \
; RUN:   | FileCheck --check-prefix=LOOP %s
; RUN: FileCheck --check-prefix=SCHEDULE %s < %t.remarks
; SCHEDULE: 'g' runs in 2 loops (s; soft, out), on strips of up to 4096 columns, with rolling rows: 3 of s
; LOOP:     define void @g.expand(ptr {{.*}}, i32 {{.*}}, i32 {{.*}}
; LOOP:       %scratch = alloca
; LOOP:       call void @g.expand.run
; LOOP:       call void @g.expand.run
; LOOP-NOT: kerf.tap

; DEFINE: %{graph} =
; DEFINE: %{refuse} = not %opt -passes='kerf-fuse<name=g;graph=%{graph}>' -disable-output %t.ll 2>&1 | FileCheck %s
; REDEFINE: %{graph} = in:4+a=scale:typo+a
; RUN: %{refuse} -DWHY="step 'a' takes 'typo', which is neither an input nor a step"
; REDEFINE: %{graph} = in:4+a=scale:in+a=scale:in+a
; RUN: %{refuse} -DWHY="two values are named 'a'"
; REDEFINE: %{graph} = in:4+a=mix:in:a+a
; RUN: %{refuse} -DWHY="step 'a' depends on itself"
; REDEFINE: %{graph} = in:4+a=blur:in@2x3+a
; RUN: %{refuse} -DWHY="step 'a': '2x3' is no window"
; REDEFINE: %{graph} = in:4+a=blur:in@3x3@tile+a
; RUN: %{refuse} -DWHY="step 'a': 'tile' is no border"
; REDEFINE: %{graph} = in:4+a=blur:in@3x1+a
; RUN: %{refuse} -DWHY="in step 'a', 'blur' has a constant index outside its 3 x 1 window"
; REDEFINE: %{graph} = in:4+a=scale:in@3x3+a
; RUN: %{refuse} -DWHY="'in' cannot have a window"
; REDEFINE: %{graph} = in:8+a=scale:in+a
; RUN: %{refuse} -DWHY="step 'a' has a type mismatch"
; REDEFINE: %{graph} = in:4+a=mix:in+a
; RUN: %{refuse} -DWHY="step 'a' has 1 arguments, but 'mix' takes 2"
; CHECK: error: {{.*}}[[WHY]]

define float @blur(ptr %w) {
  %last = getelementptr inbounds [3 x float], ptr %w, i64 2, i64 2
  %a = load float, ptr %w
  %b = load float, ptr %last
  %sum = fadd float %a, %b
  ret float %sum
}

define float @scale(float %v) {
  %r = fmul float %v, 2.0
  ret float %r
}

define float @mix(float %a, float %b) {
  %r = fadd float %a, %b
  ret float %r
}
