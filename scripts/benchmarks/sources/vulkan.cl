// Ordinary OpenCL C, tuned for neither compiler.

kernel void saxpy(global float *y, global const float *x, float a, int n) {
  int i = get_global_id(0);
  if (i < n)
    y[i] = a * x[i] + y[i];
}

kernel void stencil(global float *out, global const float *in, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
  if (x == 0 || y == 0 || x >= width - 1 || y >= height - 1)
    return;
  out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

#define TILE 16

kernel void matmul(global float *c, global const float *a, global const float *b, int n) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k)
      sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void reduce(global float *sums, global const float *in, local float *partial, int n) {
  int id = get_local_id(0);
  float sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0))
    sum += in[i];
  partial[id] = sum;
  for (int active = get_local_size(0) / 2; active > 0; active /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < active)
      partial[id] += partial[id + active];
  }
  if (id == 0)
    sums[get_group_id(0)] = partial[0];
}

// Unlike the others, its control flow must be structured first.
kernel void search(global int *found, global const float *in, int n) {
  int i = get_global_id(0);
  for (int start = 0; start < 32; ++start) {
    float sum = 0;
    for (int k = start; k < start + 8; ++k) {
      if (i + k >= n)
        return;
      float x = in[i + k];
      if (x == 1)
        break;
      if (x == 7)
        continue;
      sum += x;
      if (sum == 23) {
        found[i] = k;
        return;
      }
    }
  }
  found[i] = -1;
}
