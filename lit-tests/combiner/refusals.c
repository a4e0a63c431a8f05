// RUN: clang -g -fno-math-errno -S -emit-llvm %s -o %t.ll
// DEFINE: %{combine} = %opt -passes=kerf-combiner -disable-output
// DEFINE: %{refuses} = not %opt -passes=kerf-combiner -disable-output 2>&1 | FileCheck %s --check-prefix

void squares(float *sum, float v) { *sum += v * v; }
// RUN: %metadata %t.ll reduce=energy,4,squares,1 | %{refuses} SQUARES
// SQUARES: error: {{.*}}refusals.c:[[@LINE-2]]:0: kerf-combiner: cannot synthesise a combiner for reduction 'energy':
// SQUARES-SAME: 'squares' is not its own combiner: the elements 2, 3, 5, 7 give 87 on one thread, but 6893 when split after the first; give the reduction a combiner

void count(int *n, int v) { ++*n; }
// RUN: %metadata %t.ll reduce=r,4,count,1 | %{refuses} COUNT
// COUNT: give 4 on one thread, but 2 when

void positives(int *n, int v) { *n += v > 0; }
// RUN: %metadata %t.ll reduce=r,4,positives,1 | %{refuses} COUNT

typedef struct {
  float sum;
  int count;
} mean;
void average(mean *m, mean v) { m->sum += v.sum, m->count += 1; }
// RUN: %metadata %t.ll reduce=r,8,average,1 | %{refuses} COUNT

// The data and the input differ in type but not in size, which only an example can show.
void convert(float *sum, int v) { *sum += v; }
// RUN: %metadata %t.ll reduce=r,4,convert,1 | %{refuses} WRONG
// WRONG: is not its own combiner

void add(int *sum, int v) { *sum += v; }
void one(int *data) { *data = 1; }
// RUN: %metadata %t.ll reduce=r,4,add,1,one | %{refuses} WRONG

// These look as suspicious, and are right.
void multiply(int *product, int v) { *product *= v; }
void magnitudes(float *sum, float v) { *sum += __builtin_fabsf(v); }
void length(float *norm, float v) { *norm = __builtin_sqrtf(*norm * *norm + v * v); }
void any(_Bool *seen, _Bool v) { *seen = *seen || v; }
void merge(mean *m, mean v) { m->sum += v.sum, m->count += v.count; }
void divisor(unsigned *gcd, unsigned v) {
  while (v) {
    unsigned rest = *gcd % v;
    *gcd = v, v = rest;
  }
}
// RUN: %metadata %t.ll reduce=a,4,multiply,1,one reduce=b,4,magnitudes,1 reduce=c,4,length,1 reduce=d,1,any,1 \
// RUN:   reduce=e,8,merge,1 reduce=f,4,divisor,1 reduce=g,4,add,1 | %{combine}

void dot(float *sum, float a, float b) { *sum += a * b; }
// RUN: %metadata %t.ll reduce=r,4,dot,1 | %{refuses} INPUTS
// INPUTS: 'dot' takes 2 inputs, not one

void where(int *at, int v, unsigned x) { *at = x; }
// RUN: %metadata %t.ll reduce=r,4,where,9 | %{refuses} SPECIAL
// SPECIAL: 'where' takes a context or a coordinate

void widen(double *sum, float v) { *sum += v; }
// RUN: %metadata %t.ll reduce=r,8,widen,1 | %{refuses} SIZE
// SIZE: 'widen' takes float, but the data has 8 bytes

void either(int *bits, int v) { *bits |= v; }
void clash(int *bits, const int *other) __asm__("either.combiner");
void clash(int *bits, const int *other) {}
// RUN: %metadata %t.ll reduce=r,4,either,1 | %{refuses} TAKEN
// TAKEN: the name 'either.combiner' is taken
