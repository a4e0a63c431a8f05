// A script's accumulator that is not proved joins the parts itself, with a warning, unless it cannot or is shown wrong.
// RUN: clang -g -fno-math-errno -S -emit-llvm %s -o %t.ll
// DEFINE: %{warns} = %opt -passes=kerf-combiner -S 2>&1 | FileCheck %s --check-prefix
// DEFINE: %{refuses} = not %opt -passes=kerf-combiner -disable-output 2>&1 | FileCheck %s --check-prefix

void hash(unsigned *h, unsigned v) { *h = *h * 31 + v * v; }
// RUN: %metadata %t.ll reduce=digest,4,hash,1 | %{refuses} HASH
// HASH: error: {{.*}}refusals.c:[[@LINE-2]]:{{[0-9]+}}: kerf-combiner: cannot derive a combiner for reduction 'digest':
// HASH-SAME: the new value of the field at byte 0 is no sum, product, minimum, maximum or bit operation of the old one,
// HASH-SAME: and 'hash' is not its own combiner: the elements 2, 3, 5, 7 give {{[0-9]+}} on one thread, but
// HASH-SAME: when split after the first; give the reduction a combiner

// These are their own combiners, but samples that agree are no proof.
void length(float *norm, float v) { *norm = __builtin_sqrtf(*norm * *norm + v * v); }
void divisor(unsigned *gcd, unsigned v) {
  while (v) {
    unsigned rest = *gcd % v;
    *gcd = v, v = rest;
  }
}
// RUN: %metadata %t.ll reduce=a,4,length,1 reduce=b,4,divisor,1 | %{warns} ASSUMED
// ASSUMED: warning: {{.*}}reduction 'a': {{.*}}The accumulator will join the parts{{.*}}may be wrong; give the
// ASSUMED: warning: {{.*}}reduction 'b': what the data holds decides whether it loops
// ASSUMED: define void @length.combiner(
// ASSUMED: call void @length(

void smooth(float *level, float a, float b) { *level = *level * a + b; }
// RUN: %metadata %t.ll reduce=r,4,smooth,1 | %{refuses} INPUTS
// INPUTS: 'smooth' takes 2 inputs, not one

void where(int *at, int v, unsigned x) { *at = x; }
// RUN: %metadata %t.ll reduce=r,4,where,9 | %{refuses} SPECIAL
// SPECIAL: depends on which element is last, and the runtime keeps no order, and 'where' takes a context or a

void halve(double *level, float v) { *level = (*level + v) / 2; }
// RUN: %metadata %t.ll reduce=r,8,halve,1 | %{refuses} SIZE
// SIZE: 'halve' takes float, but the data has 8 bytes

// The runtime starts every part with the initial value, and a factor cannot be taken out again.
void multiply(int *product, int v) { *product *= v; }
void three(int *data) { *data = 3; }
// RUN: %metadata %t.ll reduce=r,4,multiply,1,three | %{refuses} START
// START: the field at byte 0 does not start as the identity
// RUN: %metadata %t.ll reduce=r,4,multiply,1 | %{warns} ZERO
// ZERO: warning: {{.*}}in reduction 'r', the field at byte 0 is a product that starts at zero

// One combiner serves both, and cannot take out two initial values.
void add(int *sum, int v) { *sum += v; }
// RUN: %metadata %t.ll reduce=a,4,add,1 reduce=b,4,add,1,three | %{refuses} SHARED
// SHARED: reduction 'b': its accumulator serves reductions with different initial values

typedef struct {
  int score, id;
} entry;
void best(entry *e, entry v) {
  if (v.score > e->score)
    *e = v;
}
// RUN: %metadata %t.ll reduce=r,8,best,1 | %{warns} TIE
// TIE: warning: {{.*}}the runtime's order decides between elements that tie for the field at byte 0

void either(int *bits, int v) { *bits |= v; }
void clash(int *bits, const int *other) __asm__("either.combiner");
void clash(int *bits, const int *other) {}
// RUN: %metadata %t.ll reduce=r,4,either,1 | %{refuses} TAKEN
// TAKEN: the name 'either.combiner' is taken
