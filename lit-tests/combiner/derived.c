// The shape of a script's derived combiners. None needs a warning, and a second run changes nothing.
// RUN: %metadata reduce=a,4,squares,1 reduce=b,4,count,1,seven reduce=c,8,nearest,9,far reduce=d,1024,tally,1 \
// RUN:   reduce=e,4,either,1 reduce=f,4,least,1 > %t.meta
// RUN: clang -S -emit-llvm %s -o - | %metadata - %t.meta | %opt -passes=kerf-combiner,kerf-combiner -S 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning --implicit-check-not=.step

void squares(float *sum, float v) { *sum += v * v; }
// CHECK-LABEL: define void @squares.combiner(
// CHECK:         [[OTHER:%.*]] = load float, ptr %other, align 1
// CHECK-NEXT:    [[OWN:%.*]] = load float, ptr %accum, align 1
// CHECK-NEXT:    [[SUM:%.*]] = fadd float [[OWN]], [[OTHER]]
// CHECK-NEXT:    store float [[SUM]], ptr %accum, align 1
// CHECK-NEXT:    ret void

// The other part's copy of the initial value is taken out.
void count(int *n, int v) { *n += v > 200; }
void seven(int *n) { *n = 7; }
// CHECK-LABEL: define void @count.combiner(
// CHECK:         call void @seven(
// CHECK:         sub i32
// CHECK:         add i32

// The lower coordinate wins a tie.
typedef struct {
  float distance;
  unsigned at;
} match;
void far(match *m) { m->distance = 1e30f; }
void nearest(match *m, float a, float b, unsigned x) {
  if ((a - b) * (a - b) < m->distance)
    *m = (match){(a - b) * (a - b), x};
}
// CHECK-LABEL: define void @nearest.combiner(
// CHECK:         fcmp olt float
// CHECK:         icmp ult i32

void tally(unsigned bins[256], unsigned char v) { bins[v]++; }
// CHECK-LABEL: define void @tally.combiner(
// CHECK:         add i32
// CHECK:         icmp ult i64 {{.*}}, 256

// These are their own combiners.
void either(int *bits, int v) { *bits |= v; }
// CHECK-LABEL: define void @either.combiner(
// CHECK:         call void @either(
void least(float *m, float v) { *m = *m < v ? *m : v; }
// CHECK-LABEL: define void @least.combiner(
// CHECK:         call void @least(
