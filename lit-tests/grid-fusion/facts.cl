// `block` and `assume`: each completes a proof, is printed by the refusal that lacks it, and has a near miss.
// RUN: %verdicts all %s %t.bc

KERNEL void plain(GLOBAL const float *x, GLOBAL float *y, int n) {
  int i = GLOBAL_ID(0);
  if (i < n)
    y[i] = x[i] + 1;
}

// REFUSES: F = fixed(x, t, n); plain(t, y, n) => add to the plan: block 64
// REFUSES: F = fixed(x, t, n); plain(t, y, n); block 128 => another work-item
// FUSES: F1 = fixed(x, t, n); plain(t, y, n); temp t; block 64 => must keep local_size(0) == 64
KERNEL void fixed(GLOBAL const float *x, GLOBAL float *y, int n) {
  int i = GROUP_ID(0) * 64 + LOCAL_ID(0);
  if (i < n)
    y[i] = x[i] + 1;
}

// REFUSES: F = rows(v, w, h, pitch); rows(v, w, h, pitch) => add to the plan: assume w <= pitch
// REFUSES: F = rows(v, w, h, pitch); rows(v, w, h, pitch); assume w <= pitch + 1 => another work-item
// FUSES: F2 = rows(v, w, h, pitch); rows(v, w, h, pitch); assume pitch>=w => w <= pitch
// FUSES: F3 = rows(v, w, h, w + 2); rows(v, w, h, w + 2) => fused 2 stages
KERNEL void rows(GLOBAL float *v, int w, int h, int pitch) {
  int x = GLOBAL_ID(0), y = GLOBAL_ID(1);
  if (x < w && y < h)
    v[y * pitch + x] *= 2;
}

// REFUSES: F = planes(v, n); planes(v, n) => add to the plan: assume global_size(0) <= n
// REFUSES: F = planes(v, n); planes(v, n); assume n <= global_size(0) => another work-item
// FUSES: F4 = planes(v, n); planes(v, n); assume blockDim.x * gridDim.x == n => fused 2 stages
KERNEL void planes(GLOBAL float *v, int n) {
  int i = GLOBAL_ID(0);
  float sum = v[i] + v[i + n];
  v[i] = sum;
  v[i + n] = -sum;
}

// REFUSES: F = plain(x, t, n); strided(t, y, n); temp t => add to the plan: assume n <= global_size(0)
// REFUSES: F = plain(x, t, n); strided(t, y, n); temp t; assume n <= global_size(0) + 1 => cannot be a temporary
// FUSES: F5 = plain(x, t, n); strided(t, y, n); temp t; assume n <= global_size(0) => n <= global_size(0)
KERNEL void strided(GLOBAL const float *x, GLOBAL float *y, int n) {
  for (int i = GLOBAL_ID(0); i < n; i += GLOBAL_SIZE(0))
    y[i] = x[i] + 1;
}

// REFUSES: F = plain(x, t, n); plain(t, y, m); temp t => add to the plan: assume m <= n
// REFUSES: F = plain(x, t, n); plain(t, y, m); temp t; assume n <= m => read before it is written
// FUSES: F6 = plain(x, t, n); plain(t, y, m); temp t; assume 0 < m<n => m < n

// REFUSES: F = plain(x, t, n); plain(t, y, m); assume n < m, m < n => in 'assume m < n': no launch can keep
// REFUSES: F = plain(x, y, n); block 64; assume local_size(0) == 32 => no launch can keep
// REFUSES: F = plain(x, y, n); block 64; block 32 => contradicts an earlier one
// REFUSES: F = plain(x, y, n); block 0 => positive sizes
// REFUSES: F = plain(x, y, n); assume k < n => no stage takes 'k'
// REFUSES: F = plain(x, y, n); assume x < n => a formula takes integers
// REFUSES: F = plain(x, y, n); assume n => expected '<', '<=', '=='

// FUSES: F7 = block(x); assume(x)
KERNEL void block(GLOBAL float *x) { x[GLOBAL_ID(0)] += 1; }
KERNEL void assume(GLOBAL float *x) { x[GLOBAL_ID(0)] += 2; }
