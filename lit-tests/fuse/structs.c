// Struct and vector elements, as each ABI passes them. run/elements/script.c runs such chains.
// RUN: %metadata brighten=35 widen=35 spin=35 turn=35 > %t.meta
// DEFINE: %{triple} =
// DEFINE: %{fuse} = clang --target=%{triple} -O1 -S -emit-llvm %s -o - | %metadata - %t.meta | \
// DEFINE:   %opt -passes=kerf-fuse -kerf-merge=pixels:0,1.0,1 -kerf-merge=large:0,2.0,3.0,3 -kerf-merge=points:0,4.0,4 -S
// REDEFINE: %{triple} = armv7-none-linux-gnueabi
// RUN: %{fuse} | FileCheck --check-prefix=ARM %s
// REDEFINE: %{triple} = aarch64-none-linux-gnueabi
// RUN: %{fuse} | FileCheck --check-prefix=A64 %s
// REDEFINE: %{triple} = x86_64-linux-gnu -fno-discard-value-names
// RUN: %{fuse} | FileCheck --check-prefix=X64 %s

typedef unsigned char uchar4 __attribute__((ext_vector_type(4)));
uchar4 brighten(uchar4 p) { return p + (uchar4)1; }
// A64-LABEL: <4 x i8> @pixels(i32 {{.*}}%DataIn)
// A64:         [[PIXEL:%.*]] = call {{.*}}<4 x i8> @brighten(i32
// A64-NEXT:    store <4 x i8> [[PIXEL]], ptr [[SLOT:%.*]], align 4
// A64-NEXT:    load i32, ptr [[SLOT]]

typedef struct {
  int v[20];
} big;
big widen(int v) { return (big){{v}}; }
big spin(big b) { return b.v[0] += b.v[19], b; }
// ARM-LABEL: void @large(ptr sret(%struct.big) align 4 %DataOut, i32 noundef %DataIn)
// ARM:         call void @widen(ptr {{.*}}sret(%struct.big) {{.*}}[[FIRST:%[0-9]+]], i32
// ARM-NEXT:    call void @spin(ptr {{.*}}sret(%struct.big) {{.*}}[[SECOND:%[0-9]+]], ptr {{.*}}byval(%struct.big) {{.*}}[[FIRST]])
// ARM-NEXT:    call void @spin(ptr {{.*}}%DataOut, ptr {{.*}}[[SECOND]])
// A64-LABEL: void @large(
// A64:         alloca [80 x i8], align 16
// X64-LABEL: void @large(
// X64:         call void @spin(ptr {{.*}}%DataOut, ptr {{.*}}byval(%struct.big)

typedef struct {
  int x, y, z;
} point;
point turn(point p) { return (point){p.y, p.z, p.x}; }
// ARM-LABEL: void @points(ptr sret(%struct.point) align 4 %DataOut, [3 x i32] %DataIn)
// A64-LABEL: [2 x i64] @points([2 x i64] %DataIn)
// X64-LABEL: { i64, i32 } @points(i64 %DataIn, i32 "kerf-second-half" %0)
