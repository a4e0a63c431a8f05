; The driver info's offsets, on 32-bit ARM and on both 64-bit targets.
; RUN: %metadata %s mix=251 old=223 draw=0 blank=0 reduce=r,4,add,1,start,join,finish > %t.ll
; RUN: %opt -passes=kerf-expand -mtriple=armv7-none-linux-gnueabi -S %t.ll \
; RUN:   | FileCheck %s -DIN1=4 -DSTRIDE=32 -DOUT=68 -DY=176 -DZ=180 -DUSER=208
; DEFINE: %{wide} = FileCheck %s -DIN1=8 -DSTRIDE=64 -DOUT=104 -DY=244 -DZ=248 -DUSER=280
; RUN: %opt -passes=kerf-expand -mtriple=aarch64-none-linux-gnueabi -S %t.ll | %{wide}
; RUN: %opt -passes=kerf-expand -mtriple=x86_64-linux-gnu -S %t.ll | tee %t.once | %{wide}
; RUN: %opt -passes=kerf-expand,kerf-expand -mtriple=x86_64-linux-gnu -S %t.ll | diff %t.once -

; CHECK: define internal <3 x float> @mix(
define <3 x float> @mix(<3 x float> %a, i8 %b, ptr %context, i32 %x, i32 %y, i32 %z) noinline optnone {
  ret <3 x float> %a
}

; CHECK: define internal void @old(
define void @old(ptr %in, ptr %out, ptr %user, ptr %context, i32 %x, i32 %y, i32 %z) {
  ret void
}

; A graphics function is no kernel.
; CHECK: define i32 @draw(
define i32 @draw() {
  ret i32 0
}

define void @blank() {
  ret void
}

; CHECK: define internal void @add(
; CHECK: define dso_local void @start(
; CHECK: define dso_local void @join(
; CHECK: define dso_local void @finish(
define internal void @add(ptr %sum, i32 %v) noinline optnone {
  ret void
}
define internal void @start(ptr %sum) {
  ret void
}
define internal void @join(ptr %sum, ptr %other) {
  ret void
}
define internal void @finish(ptr %result, ptr %sum) {
  ret void
}

; CHECK-LABEL: define void @mix.expand(ptr %p, i32 %x1, i32 %x2, i32 %arg_outstep)
; CHECK:         call i32 @llvm.usub.sat.i32(i32 %x2, i32 %x1)
; CHECK:         [[A:%.*]] = load ptr, ptr %p
; CHECK:         ptr %p, i64 [[IN1]]
; CHECK:         ptr %p, i64 [[Y]]
; CHECK:         ptr %p, i64 [[Z]]
; CHECK:         ptr %p, i64 [[OUT]]
; CHECK:       plain:
; CHECK-NEXT:    %i = phi {{.*}} [ 0, %entry ]
; CHECK-NEXT:    getelementptr inbounds [16 x i8], ptr [[A]], {{.*}} %i
; CHECK-NEXT:    getelementptr inbounds [1 x i8]
; CHECK:         %x = add nuw i32 %x1,
; CHECK:         call <3 x float> @mix(<3 x float> %{{.*}}, i8 %{{.*}}, ptr %p, i32 %x, i32 %y, i32 %z)
; CHECK-NEXT:    store <3 x float>

; CHECK-LABEL: define void @add.expand(ptr {{nocapture|captures\(none\)}} %p, i32 %x1, i32 %x2, ptr {{nocapture|captures\(none\)}} %accum)
; CHECK:         call void @add(ptr %accum, i32

; CHECK-LABEL: define void @old.expand(ptr %p, i32 %x1, i32 %x2, i32 %arg_outstep)
; CHECK:         ptr %p, i64 [[STRIDE]]
; CHECK:         ptr %p, i64 [[USER]]
; CHECK-COUNT-2: mul {{.*}} %i,
; CHECK:         call void @old(ptr %{{.*}}, ptr %{{.*}}, ptr %{{.*}}, ptr %p, i32 %x, i32 %y, i32 %z)
; CHECK-NOT:   @draw.expand
; CHECK:       define void @blank.expand(
