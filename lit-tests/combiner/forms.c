// An accumulator that is proved to be its own combiner keeps RenderScript's form. The three ways to pass the input:
// by value, coerced, and as a pointer to a copy.
// RUN: %metadata reduce=sum,4,add,1 reduce=again,4,add,1 reduce=own,4,add,1,,join reduce=pixels,4,brightest,1 \
// RUN:   reduce=points,12,move,1 reduce=bounds,80,grow,1 > %t.meta
// DEFINE: %{triple} =
// DEFINE: %{combine} = clang --target=%{triple} -O1 -S -emit-llvm %s -o - | %metadata - %t.meta | \
// DEFINE:   %opt -passes=kerf-combiner,kerf-combiner -S | FileCheck %s --implicit-check-not=.combiner --check-prefixes
// REDEFINE: %{triple} = armv7-none-linux-gnueabi
// RUN: %{combine} CHECK,ARM
// REDEFINE: %{triple} = aarch64-none-linux-gnueabi
// RUN: %{combine} CHECK,A64
// REDEFINE: %{triple} = x86_64-linux-gnu
// RUN: %{combine} CHECK,X64

void add(float *sum, float v) { *sum += v; }
void join(float *sum, const float *other) { *sum += *other; }
// CHECK-LABEL: define void @add.combiner(ptr {{nocapture|captures\(none\)}} %accum, ptr {{nocapture|captures\(none\)}} %other)
// CHECK:         %0 = load float, ptr %other, align 1
// CHECK-NEXT:    call void @add(ptr {{.*}}%accum, float {{.*}}%0)

typedef unsigned char uchar4 __attribute__((ext_vector_type(4)));
void brightest(uchar4 *most, uchar4 p) { *most = __builtin_elementwise_max(*most, p); }
// CHECK-LABEL: define void @brightest.combiner(
// CHECK:         load i32, ptr %other

typedef struct {
  int x, y, z;
} point;
void move(point *p, point by) { p->x += by.x, p->y += by.y, p->z += by.z; }
// No more than the 12 bytes of the data are read, though AArch64 passes 16.
// CHECK-LABEL: define void @move.combiner(
// ARM:           load [3 x i32], ptr %other
// A64:           call void @llvm.memcpy{{.*}}(ptr align 1 [[COPY:%.*]], ptr align 1 %other, i64 12,
// A64-NEXT:      load [2 x i64], ptr [[COPY]]
// X64:           load i64, ptr %other
// X64:           load i32

typedef struct {
  int v[20];
} big;
void grow(big *all, big one) {
  for (int i = 0; i < 20; ++i)
    all->v[i] |= one.v[i];
}
// CHECK-LABEL: define void @grow.combiner(
// A64:           alloca [80 x i8], align 16
// CHECK:         call void @llvm.memcpy{{.*}}(ptr align 1 %0, ptr align 1 %other, i64 80,
// ARM-NEXT:      call void @grow(ptr {{.*}}%accum, ptr {{.*}}byval(%struct.big) {{.*}}%0)
// A64-NEXT:      call void @grow(ptr {{.*}}%accum, ptr {{.*}}%0)
// X64-NEXT:      call void @grow(ptr {{.*}}%accum, ptr {{.*}}byval(%struct.big) {{.*}}%0)
