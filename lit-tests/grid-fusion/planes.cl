// Many accesses to one buffer are sorted into planes, and only those of one plane are compared.
// RUN: %verdicts all %s %t.bc

#define FOUR(f, j) f(j) f(j + 1) f(j + 2) f(j + 3)
#define TWELVE(f) FOUR(f, 0) FOUR(f, 4) FOUR(f, 8)
#define PUT(j) t[i + (j) * n] = x[i] + j;
#define GET(j) sum += t[i + (j) * n + shift];

KERNEL void spread(GLOBAL const float *x, GLOBAL float *t, int n, int end) {
  int i = GLOBAL_ID(0);
  if (i < end) {
    TWELVE(PUT)
  }
}

KERNEL void gather(GLOBAL const float *t, GLOBAL float *y, int n, int shift) {
  int i = GLOBAL_ID(0);
  float sum = 0;
  if (i < n) {
    TWELVE(GET)
    y[i] = sum;
  }
}

// FUSES: F1 = spread(x, t, n, n); gather(t, y, n, 0); temp t => fused 2 stages
// FUSES: F2 = spread(x, t, n, n); gather(t, y, n, n) => fused 2 stages
// REFUSES: F = spread(x, t, n, n); gather(t, y, n, n); temp t => read before it is written
// REFUSES: F = spread(x, t, n, n); gather(t, y, n, 1) => another work-item
// REFUSES: F = spread(x, t, n, n + 1); gather(t, y, n, 0) => another work-item
