// The usual ways to say "my element" are one thing to the proof. Each plan passes its data through a temporary, so the
// guards must agree too.
// RUN: %verdicts all %s %t.bc

#define ARGUMENTS GLOBAL const float *in, GLOBAL float *out, int n

KERNEL void guarded(ARGUMENTS) {
  int i = GLOBAL_ID(0);
  if (i < n)
    out[i] = in[i] + 1;
}

// FUSES: F1 = guarded(x, t, n); spelled_out(t, y, n); temp t
KERNEL void spelled_out(ARGUMENTS) {
  int i = LOCAL_ID(0) + LOCAL_SIZE(0) * GROUP_ID(0);
  if (n > i)
    out[i] = in[i] * 2;
}

// FUSES: F2 = returns_early(x, t, n); guarded(t, u, n); returns_early(u, y, n); temp t, u
KERNEL void returns_early(ARGUMENTS) {
  int i = GLOBAL_ID(0);
  if (i >= n)
    return;
  out[i] = in[i] * 3;
}

// An unsigned comparison is the same guard only if n is not negative.
// FUSES: F3 = guarded(x, t, n); wide_index(t, y, n); temp t => the launch must keep 0 <= n < 2^31
// FUSES: F4 = guarded(x, t, n); wide_index(t, y, n)
KERNEL void wide_index(ARGUMENTS) {
  size_t i = GLOBAL_ID(0);
  if (i < n)
    out[i] = in[i] * 4;
}

// FUSES: F5 = by_helper(x, t, n); guarded(t, y, n); temp t
DEVICE void assign(GLOBAL float *place, float value) { *place = value; }
KERNEL void by_helper(ARGUMENTS) {
  int i = GLOBAL_ID(0);
  if (i < n)
    assign(out + i, *(in + i));
}

// FUSES: F6 = guarded(x, x, n); spelled_out(x, x, n)
// FUSES: F7 = guarded(x, t, 1000); guarded(t, y, 999); temp t
// REFUSES: F = guarded(x, t, 999); guarded(t, y, 1000); temp t => it may be read before it is written

// FUSES: F8 = strides(x, t, n); strides_spelled_out(t, y, n); temp t => fused 2 stages
// REFUSES: F = strides(x, t, n); strides_by_group(t, y, n) => 'strides_by_group' may read bytes of 't'
KERNEL void strides(ARGUMENTS) {
  for (int i = GLOBAL_ID(0); i < n; i += GLOBAL_SIZE(0))
    out[i] = in[i] + 1;
}
KERNEL void strides_spelled_out(ARGUMENTS) {
  int step = LOCAL_SIZE(0) * NUM_GROUPS(0);
  for (int i = GROUP_ID(0) * LOCAL_SIZE(0) + LOCAL_ID(0); i < n; i += step)
    out[i] = in[i] + 2;
}
KERNEL void strides_by_group(ARGUMENTS) {
  for (int i = GLOBAL_ID(0); i < n; i += LOCAL_SIZE(0))
    out[i] = in[i] + 3;
}

// Without x < width, the end of one row is the start of the next.
// FUSES: F9 = rows(x, t, w, h); rows_returning(t, y, w, h); temp t => fused 2 stages
// REFUSES: F = rows(x, t, w, h); rows_unguarded(t, y, w, h) => 'rows_unguarded' may read bytes of 't'
// REFUSES: F = rows(x, t, w, h); rows(t, y, h, w) => 'rows' (stage 2) may read bytes of 't'
KERNEL void rows(GLOBAL const float *in, GLOBAL float *out, int width, int height) {
  int x = GLOBAL_ID(0), y = GLOBAL_ID(1);
  if (x < width && y < height)
    out[y * width + x] = in[y * width + x] + 1;
}
KERNEL void rows_returning(GLOBAL const float *in, GLOBAL float *out, int width, int height) {
  int x = GLOBAL_ID(0), y = GLOBAL_ID(1);
  if (x >= width || y >= height)
    return;
  size_t row = (size_t)y * width;
  (out + row)[x] = (in + row)[x] * 2;
}
KERNEL void rows_unguarded(GLOBAL const float *in, GLOBAL float *out, int width, int height) {
  int x = GLOBAL_ID(0), y = GLOBAL_ID(1);
  if (x <= width && y < height)
    out[y * width + x] = in[y * width + x] + 1;
}

// Once one stage indexes a second dimension, every row of the other touches the same elements.
// REFUSES: F = guarded(x, t, w); rows(t, y, w, 1) => 'rows' may read bytes of 't'

// A row and a column, both from one id.
// FUSES: F10 = padded(x, t, 13); padded(t, y, 13); temp t => fused 2 stages
// REFUSES: F = padded(x, t, 17); padded(t, y, 17) => 'padded' (stage 2) may read bytes of 't'
KERNEL void padded(ARGUMENTS) {
  int i = GLOBAL_ID(0), place = i / n * 16 + i % n;
  out[place] = in[place] + 1;
}

// FUSES: F11 = signed_offset(x, t, k); unsigned_offset(t, y, k); temp t => fused 2 stages
KERNEL void signed_offset(ARGUMENTS) { (out + n)[GLOBAL_ID(0)] = 1; }
KERNEL void unsigned_offset(ARGUMENTS) { out[GLOBAL_ID(0)] = (in + (uint)n)[GLOBAL_ID(0)]; }
